// Two marks on the floor and their distance. They are kept as pixels of the run's first frame.

import { byId } from "./dom.js";
import { addEntry } from "./server.js";
import { nearest, now, state, update, watch } from "./state.js";

const STEPS = ["Click a mark on the floor", "Click the second mark", "How far apart are they?"];

/** The homography from the frame on show to the first, as a transform of the plane z = 0. */
function toStill() {
  const { to_still, times } = state.clip.track ?? {};
  if (!to_still) return new DOMMatrix();
  const [[a, b, c], [d, e, f], [g, h, i]] = to_still[nearest(times, now())];
  return new DOMMatrix([a, d, 0, g, b, e, 0, h, 0, 0, 1, 0, c, f, 0, i]);
}

function moved(matrix, [x, y]) {
  const point = matrix.transformPoint({ x, y });
  return [point.x / point.w, point.y / point.w];
}

/** The marks being made, or else the saved ones, where the frame on show has them. */
export function marksNow() {
  const saved = state.marks ? null : state.clip.distance;
  const points = saved ? [saved.slice(0, 2), saved.slice(2, 4)] : (state.marks ?? []);
  const back = toStill().inverse();
  return { points: points.map((point) => moved(back, point)), metres: saved?.[4] };
}

export function addMark(point) {
  const mark = moved(toStill(), point).map((value) => Number(value.toFixed(1)));
  update({ marks: [...state.marks.slice(0, 1), mark] });
}

byId("marking-cancel").addEventListener("click", () => update({ marks: null }));
byId("marking").addEventListener("submit", async (event) => {
  event.preventDefault();
  const typed = byId("metres").value.replace(",", ".");
  const metres = Number(typed.replace(/m\s*$/, ""));
  if (!(metres > 0)) return update({ problem: "Type the distance in metres, such as 2.5." });
  await addEntry({ do: "set_distance", marks: state.marks.flat(), metres });
  if (!state.problem) update({ marks: null });
});

watch(["marks"], () => {
  const count = state.marks?.length;
  byId("marking").hidden = !state.marks;
  byId("marking-step").textContent = STEPS[count] ?? "";
  byId("metres").hidden = byId("marking-save").hidden = count !== 2;
  if (count === 2) byId("metres").focus();
  else byId("metres").blur();
});
