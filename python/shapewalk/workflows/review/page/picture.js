// The frame on show, with the corrected legs over it. A click picks a person or marks the floor.

import { byId, colour, freshContext, strokeLine } from "./dom.js";
import { addMark, marksNow } from "./floor.js";
import { picture, showTrack } from "./server.js";
import { bonesOf, jointOf } from "./skeleton.js";
import { SIDES, nearest, now, rowNow, state, watch } from "./state.js";

const CLOSE_UP = 1.3; // Of the height between the joints
const STEADY_FRAMES = 15;
const canvas = byId("picture");
let shown = {}; // { id, frame, bitmap, drawings }: joints are drawn only on their own picture.
let loading = false;
let isOutdated = false;

/** How the picture's pixels lie on the canvas, when this box of them fills it. */
function placement([x, y, width, height]) {
  const scale = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  const left = (canvas.clientWidth - scale * width) / 2;
  const top = (canvas.clientHeight - scale * height) / 2;
  const [x0, y0, ...size] = state.clip.window;
  return {
    box: [left + scale * (x0 - x), top + scale * (y0 - y), scale * size[0], scale * size[1]],
    onCanvas: ([u, v]) => [left + scale * (u + 0.5 - x), top + scale * (v + 0.5 - y)],
    inPicture: ([u, v]) => [x + (u - left) / scale - 0.5, y + (v - top) / scale - 0.5],
  };
}

/** Each person in this frame, with the corners of a box around them. */
function peopleNow() {
  return state.clip.people.flatMap(({ number, times, corners }) => {
    const [left = null, top, right, bottom] = corners[rowNow(times)] ?? [];
    const room = 0.08 * (bottom - top);
    const box = [left - room, top - room, right + room, bottom + room / 2];
    return left === null ? [] : [{ number, box }];
  });
}

/** A box around the person on show, steadied over nearby frames. */
function closeUp() {
  const { times, corners } = state.clip.people.find((p) => p.number === state.clip.track.number);
  const row = nearest(times, now());
  const nearby = corners.slice(Math.max(row - STEADY_FRAMES, 0), row + STEADY_FRAMES);
  const known = nearby.filter(([left]) => left !== null);
  if (!known.length) return state.clip.window;
  const mean = (side) => known.reduce((sum, box) => sum + box[side], 0) / known.length;
  const [left, top, right, bottom] = [0, 1, 2, 3].map(mean);
  const height = CLOSE_UP * Math.max(bottom - top, 1);
  return [(left + right) / 2 - height / 3, (top + bottom - height) / 2, height / 1.5, height];
}

function drawingsNow() {
  const { track, window } = state.clip;
  return {
    view: state.close && track ? closeUp() : window,
    people: peopleNow(),
    pose: track?.joints[rowNow(track.times)],
    marks: marksNow(),
  };
}

function label(context, text, [x, y], fill, height = 18) {
  const font = `600 ${height / 1.5}px system-ui`;
  Object.assign(context, { font, textAlign: "center", fillStyle: fill });
  const width = context.measureText(text).width + height / 2;
  context.beginPath();
  context.roundRect(x - width / 2, y - height / 2, width, height, 4);
  context.fill();
  Object.assign(context, { fillStyle: colour("page") }).fillText(text, x, y + height / 4.5);
}

function drawPeople(context, people, onCanvas) {
  const isShown = ({ number }) => number === state.clip.track.number;
  for (const { number, box } of people.toSorted((a, b) => isShown(a) - isShown(b))) {
    const [[left, top], [right, bottom]] = [box.slice(0, 2), box.slice(2)].map(onCanvas);
    const stroke = colour(isShown({ number }) ? "chosen" : "faint");
    Object.assign(context, { strokeStyle: stroke, lineWidth: 1 });
    context.strokeRect(left, top, right - left, bottom - top);
    const name = number === state.clip.subject ? `${number} · subject` : `${number}`;
    label(context, name, [(left + right) / 2, Math.max(top - 9, 10)], stroke);
  }
}

/** Covers the overlay's own lines and letters, which show the sides as found. `pen` is theirs. */
function drawPose(context, pose, onCanvas, pen) {
  for (const { ends, stroke } of bonesOf(pose)) {
    const isTrunk = stroke === colour("text");
    strokeLine(context, ends.map(onCanvas), stroke, isTrunk ? 1 : Math.max(2.5, 2 * pen));
  }
  for (const side of SIDES) {
    const ankle = jointOf(pose, `${side}_ankle`);
    const [x, y] = onCanvas(ankle);
    const [letter, height] = [side[0].toUpperCase(), Math.max(16, 18 * pen)];
    if (ankle[0] !== null) label(context, letter, [x, y + 23 * pen], colour(side), height);
  }
}

function drawMarks(context, { points, metres }, onCanvas) {
  const ends = points.map(onCanvas);
  strokeLine(context, ends, colour("doubt"), 1.5);
  for (const end of ends) strokeLine(context, [end, [end[0] + 0.01, end[1]]], colour("doubt"), 8);
  if (!metres) return;
  const middle = [0, 1].map((axis) => (ends[0][axis] + ends[1][axis]) / 2);
  label(context, `${metres} m`, middle, colour("doubt"));
}

function draw() {
  const context = freshContext(canvas);
  if (!state.clip || shown.id !== state.id) return;
  const { view, people, pose, marks } = shown.drawings;
  const { box, onCanvas } = placement(view);
  const { width, height } = shown.bitmap ?? { width: box[2], height: box[3] };
  const pen = (Math.max(1, Math.round(Math.min(width, height) / 600)) * box[2]) / width;
  if (shown.bitmap) context.drawImage(shown.bitmap, ...box);
  else Object.assign(context, { fillStyle: colour("card") }).fillRect(...box);
  drawPeople(context, people, onCanvas);
  if (pose) drawPose(context, pose, onCanvas, pen);
  drawMarks(context, marks, onCanvas);
  canvas.dataset.frame = shown.frame;
}

/** One request at a time. Frames that pass meanwhile are skipped, so scrubbing never lags. */
async function refresh() {
  isOutdated = true;
  if (loading) return;
  if (!state.clip) return draw();
  const { id, frame, clip } = state;
  isOutdated = false;
  const drawings = drawingsNow();
  let { bitmap } = shown;
  if (shown.id !== id || shown.frame !== frame) {
    loading = true;
    bitmap = clip.has_pictures ? await picture(id, frame).catch(() => null) : null;
    loading = false;
    shown.bitmap?.close();
  }
  shown = { id, frame, bitmap, drawings };
  if (state.clip === clip) draw();
  if (isOutdated) refresh();
}

canvas.addEventListener("click", ({ offsetX, offsetY }) => {
  const [x, y] = placement(shown.drawings.view).inPicture([offsetX, offsetY]);
  if (state.marks) return addMark([x, y]);
  const width = ({ box }) => box[2] - box[0];
  const [person] = peopleNow()
    .filter(({ box: [left, top, right, bottom] }) => left < x && x < right && top < y && y < bottom)
    .sort((a, b) => width(a) - width(b));
  if (person) showTrack(person.number);
});

new ResizeObserver(draw).observe(canvas);
watch(["clip", "frame", "marks", "close"], refresh);
watch(["clip", "marks"], () => {
  byId("no-pictures").hidden = !state.clip || state.clip.has_pictures;
  canvas.classList.toggle("marking", Boolean(state.marks));
});
