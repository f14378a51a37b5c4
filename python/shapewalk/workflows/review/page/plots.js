// The parts of the timeline as SVG. `axis` has the span of time on show, and `x(time)`.

import { svg } from "./dom.js";
import { SIDES, nearest } from "./state.js";

export const LEFT_PX = 96; // Room for the labels
export const LANE_PX = 26;
const BREAK_S = 0.3; // A curve is not drawn across a longer gap.
const TICKS_S = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 60, 120, 300, 600, 1800];

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const box = (kind, x1, x2, y, height, more) =>
  svg("rect", { class: kind, x: x1, y, width: Math.max(x2 - x1, 0), height, ...more });

export const span = (kind, axis, start, end, y, height) =>
  box(kind, axis.x(start) - 1.5, axis.x(end) + 1.5, y, height);

export function ruler(axis, height) {
  const tick = TICKS_S.find((gap) => axis.x(gap) - axis.x(0) >= 60) ?? 3600;
  const marks = [];
  for (let n = Math.ceil(axis.start / tick); n * tick <= axis.end; n++) {
    const x = axis.x(n * tick);
    marks.push(svg("line", { class: "grid", x1: x, x2: x, y1: 8, y2: height }));
    marks.push(svg("text", { x: x + 4, y: 18 }, `${Number((n * tick).toFixed(1))} s`));
  }
  return marks;
}

/** The unbroken runs of rows on show, thinned to about two a pixel. */
function runsOf(rows, axis) {
  if (!rows.length) return [];
  const [first, last] = [axis.start, axis.end].map((time) => nearest(rows, time, ([t]) => t));
  const every = Math.ceil((last - first + 1) / (2 * axis.width));
  const runs = [[]];
  for (let n = Math.max(first - 1, 0); n <= Math.min(last + 1, rows.length - 1); n++) {
    if (rows[n][1] === null || rows[n][0] - rows[n - 1]?.[0] > BREAK_S) runs.push([]);
    if (rows[n][1] !== null && n % every === 0) runs.at(-1).push(rows[n]);
  }
  return runs.filter((run) => run.length);
}

/** One angle of both legs, each within a band of one standard deviation. */
export function anglePlot(name, curves, axis, top, height) {
  const runs = SIDES.flatMap((side) => runsOf(curves[side], axis).map((run) => ({ side, run })));
  const degrees = runs.flatMap(({ run }) => run.map(([, value]) => value));
  const [low, high] = [Math.min(0, ...degrees) - 5, Math.max(10, ...degrees) + 5];
  const y = (value) => top + height * (1 - (value - low) / (high - low));
  const path = (run, sds) => run.map(([t, value, sd]) => `${axis.x(t)},${y(value + sds * sd)}`);
  const level = 10 * Math.floor((high - 5) / 10);
  const levels = y(0) - y(level) > 12 ? [0, level] : [0];
  const middle = top + height / 2;
  const plot = [
    levels.map((at) => svg("path", { class: "grid", d: `M${LEFT_PX},${y(at)}h${axis.width}` })),
    runs.flatMap(({ side, run }) => [
      svg("polygon", { class: `band ${side}`, points: [path(run, 1), path(run, -1).reverse()] }),
      svg("polyline", { class: `curve ${side}`, points: path(run, 0) }),
    ]),
    runs.length ? [] : svg("text", { x: LEFT_PX + 12, y: middle }, "Not measured here"),
  ];
  const reading = (side, n) =>
    svg("text", { class: side, x: 10 + 30 * n, y: middle + 12, "data-angle": name });
  const degreesAt = (at) =>
    svg("text", { x: LEFT_PX - 4, y: y(at) + 4, "text-anchor": "end" }, `${at}°`);
  const labels = [
    svg("text", { class: "title", x: 10, y: middle - 3 }, capital(name)),
    SIDES.map(reading),
    levels.map(degreesAt),
  ];
  return { plot: plot.flat(), labels: labels.flat() };
}

/** One foot's contacts, each from its landing to its toe off, with a handle at both. */
export function contactLane(side, steps, chosen, axis, top) {
  const [y, height] = [top + 3, LANE_PX - 6];
  const handle = (end, x, width) =>
    box("handle", x - width / 2, x + width / 2, y, height, { "data-end": end, rx: 1 });
  const contacts = steps.flatMap((step, index) => {
    const { heel_strike, toe_off } = step;
    if (step.side !== side || heel_strike > axis.end || (toe_off ?? heel_strike) < axis.start)
      return [];
    const x = axis.x(heel_strike);
    const off = toe_off === null ? x + 14 : axis.x(toe_off); // A stub, to drag to the toe off
    const kinds = ["landing", side, index === chosen && "chosen", !step.steady && "unsteady"];
    return svg(
      "g",
      { class: kinds.filter(Boolean).join(" "), "data-step": index },
      svg("line", { class: "strike", x1: x, x2: x, y1: 24, y2: top }),
      box("contact", x, off, y, height),
      handle("toe_off", off, 1.5),
      handle("heel_strike", x, 5),
    );
  });
  return {
    plot: [box("lane", 0, LEFT_PX + axis.width, y, height), ...contacts],
    labels: [svg("text", { class: `title ${side}`, x: 10, y: top + 17 }, `${capital(side)} foot`)],
  };
}
