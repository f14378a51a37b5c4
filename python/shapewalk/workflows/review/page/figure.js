// The fitted body over its floor, with its footprints. Dragging turns it.

import { byId, colour, follow, freshContext, strokeLine } from "./dom.js";
import { bonesOf, jointOf } from "./skeleton.js";
import { clamp, nearest, now, rowNow, state, watch } from "./state.js";

// In the person's heights.
const [TILE, FLOOR_REACH, EYE_DISTANCE, HEAD] = [0.25, 1, 4, 0.06];
const DEGREES_PER_PX = 0.6;
const canvas = byId("figure");
const view = { yaw: 35, pitch: 15 }; // Degrees: 0 and 0 look at the right side, from the level.

/** Gives a point's place on the canvas, and its nearness to the eye. */
function camera([x0, , z0], height) {
  const [yaw, pitch] = [view.yaw, view.pitch].map((degrees) => (degrees * Math.PI) / 180);
  const scale = Math.min(0.68 * canvas.clientHeight, 1.05 * canvas.clientWidth);
  return ([x, y, z]) => {
    [x, y, z] = [(x - x0) / height, y / height - 0.45, (z - z0) / height];
    const across = x * Math.cos(yaw) - z * Math.sin(yaw);
    const toward = x * Math.sin(yaw) + z * Math.cos(yaw);
    const up = y * Math.cos(pitch) - toward * Math.sin(pitch);
    const near = y * Math.sin(pitch) + toward * Math.cos(pitch);
    const gain = (scale * EYE_DISTANCE) / (EYE_DISTANCE - near);
    const { clientWidth, clientHeight } = canvas;
    return [clientWidth / 2 + gain * across, clientHeight / 2 - gain * up, near, gain];
  };
}

/** Near enough for framing: the length from head to heel, whatever the pose and the unit. */
function heightOf(pose) {
  const chain = ["head", "neck", "left_hip", "left_knee", "left_ankle", "left_heel"];
  const joints = chain.map((name) => jointOf(pose, name));
  const bone = (joint, index) => Math.hypot(...joint.map((value, k) => value - joints[index][k]));
  return joints.slice(1).map(bone).reduce((sum, length) => sum + length);
}

function drawFloor(context, project, [x0, , z0], height) {
  const [tile, reach] = [TILE * height, FLOOR_REACH * height];
  const lines = (middle) =>
    Array.from({ length: (2 * FLOOR_REACH) / TILE }, (_, n) =>
      tile * (Math.ceil((middle - reach) / tile) + n));
  const line = (...ends) => strokeLine(context, ends.map(project), colour("line"), 1);
  for (const x of lines(x0)) line([x, 0, z0 - reach], [x, 0, z0 + reach]);
  for (const z of lines(z0)) line([x0 - reach, 0, z], [x0 + reach, 0, z]);
}

/** Where each foot stood, soon after it landed. */
function drawFootprints(context, project, [x0, , z0], height) {
  const { motion, steps } = state.clip.track;
  context.globalAlpha = 0.35;
  for (const { side, heel_strike, toe_off } of steps) {
    const resting = heel_strike + ((toe_off ?? heel_strike) - heel_strike) / 3;
    const pose = motion.joints[nearest(motion.times, resting)];
    const sole = ["heel", "toe"].map((end) => jointOf(pose, `${side}_${end}`).with(1, 0));
    const isNear = Math.hypot(sole[0][0] - x0, sole[0][2] - z0) < FLOOR_REACH * height;
    if (isNear && Math.abs(heel_strike - now()) < 3)
      strokeLine(context, sole.map(project), colour(side), 9);
  }
  context.globalAlpha = 1;
}

function draw() {
  const context = freshContext(canvas);
  const { motion } = state.clip?.track ?? {};
  const pose = motion?.joints[rowNow(motion.times)];
  if (!pose) return;
  const [left, right] = ["left_hip", "right_hip"].map((name) => jointOf(pose, name));
  const pelvis = left.map((value, axis) => (value + right[axis]) / 2);
  const height = heightOf(motion.joints[motion.joints.length >> 1]) || 1;
  const project = camera(pelvis, height);
  drawFloor(context, project, pelvis, height);
  drawFootprints(context, project, pelvis, height);
  const nearness = ({ ends }) => ends[0][2] + ends[1][2];
  const bones = bonesOf(pose.map(project)).sort((a, b) => nearness(a) - nearness(b));
  for (const { ends } of bones) strokeLine(context, ends, colour("card"), 6);
  for (const { ends, stroke } of bones) strokeLine(context, ends, stroke, 4);
  const [x, y, , gain] = project(jointOf(pose, "head"));
  context.beginPath();
  context.arc(x, y, HEAD * gain, 0, 2 * Math.PI);
  Object.assign(context, { fillStyle: colour("text") }).fill();
}

function turn(yaw, pitch) {
  Object.assign(view, { yaw, pitch: clamp(pitch, 0, 89) });
  draw();
}

canvas.addEventListener("pointerdown", (press) => {
  const { yaw, pitch } = view;
  const move = ({ clientX, clientY }) =>
    turn(
      yaw - (clientX - press.clientX) * DEGREES_PER_PX,
      pitch + (clientY - press.clientY) * DEGREES_PER_PX,
    );
  follow(canvas, press, { move });
});
for (const button of byId("viewpoints").children)
  button.addEventListener("click", () => turn(+button.dataset.yaw, +button.dataset.pitch));

new ResizeObserver(draw).observe(canvas);
watch(["clip", "frame"], draw);
