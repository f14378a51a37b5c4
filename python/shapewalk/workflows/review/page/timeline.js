// Angles and contacts over time: scrubbing, zooming, selecting a stretch and dragging a landing.

import { addLanding, setLanding } from "./commands.js";
import { byId, follow, svg } from "./dom.js";
import { seek } from "./playback.js";
import { LANE_PX, LEFT_PX, anglePlot, contactLane, ruler, span } from "./plots.js";
import { SIDES, clamp, nearest, now, rowNow, state, watch } from "./state.js";

const [RULER_PX, EDGE_PX, DRAG_PX] = [24, 10, 3];
const [FIRST_SPAN_S, LEAST_SPAN_S] = [12, 0.5];
const root = byId("timeline");
const playhead = svg("line", { class: "playhead", y1: 0, y2: "100%" });
let axis = null;
let zoom = null; // { id, start, length }
let dragged = null; // The chosen landing, where the pointer has it

const lanesTop = () => root.clientHeight - SIDES.length * LANE_PX - 4;

function show(start, length) {
  const { times } = state.clip;
  const whole = Math.max(times.at(-1) - times[0], LEAST_SPAN_S);
  length = clamp(length, LEAST_SPAN_S, whole);
  zoom = { id: state.id, start: clamp(start, times[0], times[0] + whole - length), length };
}

function draw() {
  if (!state.clip) return root.replaceChildren();
  if (zoom?.id !== state.id) show(now() - FIRST_SPAN_S / 2, FIRST_SPAN_S);
  const { start, length } = zoom;
  const width = root.clientWidth - LEFT_PX - EDGE_PX;
  const x = (time) => LEFT_PX + (width * (time - start)) / length;
  axis = { start, end: start + length, width, x };

  const { curves = {}, steps = [], doubts = [] } = state.clip.track ?? {};
  const chosen = steps.indexOf(state.landing);
  const shown = dragged ? steps.with(chosen, dragged) : steps;
  const each = (lanesTop() - RULER_PX) / Object.keys(curves).length;
  const rows = [
    ...Object.entries(curves).map(([name, sides], n) =>
      anglePlot(name, sides, axis, RULER_PX + n * each, each - 6),
    ),
    ...SIDES.map((side, n) => contactLane(side, shown, chosen, axis, lanesTop() + n * LANE_PX)),
  ];
  const { start: from = axis.start, end: to = axis.end } = state.stretch ?? {};
  const [left, inner] = [LEFT_PX - 2, width + EDGE_PX];
  const plots = svg(
    "svg", // Nested, so that it clips.
    { x: left, width: inner, viewBox: `${left} 0 ${inner} ${root.clientHeight}` },
    ruler(axis, lanesTop()),
    doubts.map((doubt) => span("doubt", axis, doubt.start, doubt.end, 1, 4)),
    rows.flatMap((row) => row.plot),
    state.stretch && span("stretch", axis, from, to, 0, root.clientHeight),
    playhead,
  );
  root.replaceChildren(plots, ...rows.flatMap((row) => row.labels));
  drawNow();
}

function drawNow() {
  for (const end of ["x1", "x2"]) playhead.setAttribute(end, axis.x(now()));
  for (const reading of root.querySelectorAll("[data-angle]")) {
    const rows = state.clip.track.curves[reading.dataset.angle][reading.classList[0]];
    const degrees = rows[rowNow(rows, ([time]) => time)]?.[1] ?? null;
    reading.textContent = degrees === null ? "–" : `${Math.round(degrees)}°`;
  }
}

function onFrame() {
  if (!state.clip) return;
  if (axis.start <= now() && now() <= axis.end) return drawNow();
  show(now() - zoom.length / (state.playing ? 10 : 2), zoom.length);
  draw();
}

/** The time of the frame under the pointer, among those on show. */
function timeAt({ clientX }) {
  const share = (clientX - root.getBoundingClientRect().left - LEFT_PX) / axis.width;
  const { times } = state.clip;
  let frame = nearest(times, axis.start + clamp(share, 0, 1) * zoom.length);
  frame += (times[frame] < axis.start) - (times[frame] > axis.end);
  return times[clamp(frame, 0, times.length - 1)];
}

function dragStretch(press) {
  const first = timeAt(press);
  const move = (event) => {
    const time = timeAt(event);
    seek(time, { stretch: { start: Math.min(first, time), end: Math.max(first, time) } });
  };
  follow(root, press, { move });
}

function dragLanding(press, landing, end) {
  seek(landing[end] ?? landing.heel_strike, { landing });
  if (!end || state.busy) return;
  const move = (event) => {
    if (!dragged && Math.abs(event.clientX - press.clientX) < DRAG_PX) return;
    dragged = { ...landing, [end]: timeAt(event) };
    seek(dragged[end], { landing });
  };
  const release = () => {
    if (!dragged) return;
    const heel_strike = Number(dragged.heel_strike.toFixed(4));
    setLanding(landing, { heel_strike, [end]: dragged[end] });
  };
  follow(root, press, { move, release });
}

root.addEventListener("pointerdown", (press) => {
  if (!state.clip || press.button) return;
  const landing = state.clip.track?.steps[press.target.closest(".landing")?.dataset.step];
  if (press.shiftKey) return dragStretch(press);
  if (landing && !press.target.matches(".strike"))
    return dragLanding(press, landing, press.target.dataset.end);
  seek(timeAt(press));
  follow(root, press, { move: (event) => seek(timeAt(event)) });
});

root.addEventListener("dblclick", (event) => {
  const below = event.clientY - root.getBoundingClientRect().top - lanesTop();
  const side = SIDES[Math.floor(below / LANE_PX)];
  const isFree = !document.elementFromPoint(event.clientX, event.clientY).closest(".landing");
  if (side && isFree && state.clip?.track) addLanding(side, timeAt(event));
});

root.addEventListener("wheel", (event) => {
  if (!state.clip) return;
  event.preventDefault();
  const [time, gain] = [timeAt(event), Math.exp(event.deltaY / 400)];
  const pan = (event.deltaX / axis.width) * zoom.length;
  const length = Math.max(zoom.length * gain, LEAST_SPAN_S);
  show(time - ((time - zoom.start) * length) / zoom.length + pan, length);
  draw();
});

new ResizeObserver(draw).observe(root);
watch(["clip", "busy"], () => {
  if (!state.busy || !state.clip?.track?.steps.includes(state.landing)) dragged = null;
  draw();
});
watch(["landing", "stretch"], draw);
watch(["frame"], onFrame);
