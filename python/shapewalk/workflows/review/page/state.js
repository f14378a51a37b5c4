// What the page shows. Every part reads it, and draws again when its keys change.

export const SIDES = ["left", "right"];

export const state = {
  listing: null, // The folder's name and its clips
  id: null, // Of the open clip
  clip: null, // The server's view of it
  frame: 0, // An index into clip.times
  playing: false,
  close: false, // Whether the picture follows the person closely
  stretch: null, // { start, end } in seconds; an end may be missing
  landing: null, // The chosen row of clip.track.steps
  marks: null, // While a floor distance is being marked, its points so far
  busy: false,
  problem: null,
  history: { undo: [], redo: [] }, // Lists of entries
};

const watchers = [];

export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

export function update(changes) {
  Object.assign(state, changes);
  for (const { keys, draw } of watchers) if (keys.some((key) => key in changes)) draw();
}

export const now = () => state.clip.times[state.frame];
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const seconds = (time) => `${time.toFixed(2)} s`;

/** The index of the item nearest to `time`, among items in order of time. */
export function nearest(items, time, timeOf = (item) => item) {
  let [low, high] = [0, items.length - 1];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (timeOf(items[middle]) < time) low = middle;
    else high = middle;
  }
  return time - timeOf(items[low]) <= timeOf(items[high]) - time ? low : high;
}

/** The index of the item that belongs to the frame on show, or -1. */
export function rowNow(items, timeOf = (item) => item) {
  if (!items.length) return -1;
  const row = nearest(items, now(), timeOf);
  const { times } = state.clip;
  const frameLength = (times.at(-1) - times[0]) / Math.max(times.length - 1, 1);
  // Fast video is tracked at fewer frames than it has.
  const reach = Math.max(0.6 * frameLength, 0.015);
  return Math.abs(timeOf(items[row]) - now()) <= reach ? row : -1;
}
