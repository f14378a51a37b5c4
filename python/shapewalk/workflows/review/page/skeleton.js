// The bones between joints, and their colours.

import { colour } from "./dom.js";
import { SIDES, state } from "./state.js";

const LIMBS = [
  ["shoulder", "elbow", "wrist"],
  ["hip", "knee", "ankle", "heel", "toe", "ankle"],
];
const TRUNK = ["head", "neck", "left_shoulder", "left_hip", "right_hip", "right_shoulder", "neck"];

export const jointOf = (pose, name) => pose[state.clip.joint_names.indexOf(name)];

/** Each bone of a pose whose two ends are known, as { ends, stroke }. */
export function bonesOf(pose) {
  const limbs = SIDES.flatMap((side) =>
    LIMBS.map((limb) => [colour(side), limb.map((name) => `${side}_${name}`)]),
  );
  return [[colour("text"), TRUNK], ...limbs]
    .flatMap(([stroke, names]) => {
      const joints = names.map((name) => jointOf(pose, name));
      return joints.slice(1).map((joint, index) => ({ ends: [joints[index], joint], stroke }));
    })
    .filter(({ ends }) => ends.every(([x]) => x !== null));
}
