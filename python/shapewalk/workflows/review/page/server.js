// Loads clips and saves corrections. Addresses are relative, so each carries the page's token.

import { nearest, now, state, update } from "./state.js";

const GONE = "shapewalk review has stopped. Start it again, and open the address that it prints.";

async function request(path, options) {
  const response = await fetch(path, options).catch(() => Promise.reject(new Error(GONE)));
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const get = async (path) => (await request(path)).json();
const view = (id, track = 0) => get(`clips/${id}/tracks/${track}`);

export const picture = async (id, frame) =>
  createImageBitmap(await (await request(`clips/${id}/frames/${frame}`)).blob());

/** Runs one task at a time, since each starts from what the last one left. */
async function alone(task) {
  if (state.busy) return;
  update({ busy: true, problem: null });
  await task().catch((error) => update({ problem: error.message }));
  update({ busy: false });
}

async function load(id) {
  const cleared = { stretch: null, landing: null, marks: null, history: { undo: [], redo: [] } };
  update({ id, clip: null, frame: 0, playing: false, ...cleared });
  location.hash = id;
  const clip = await view(id);
  const { doubts = [], steps = [], times = [0] } = clip.track ?? {};
  const time = doubts[0]?.start ?? steps[0]?.heel_strike ?? times[0];
  update({ clip, frame: nearest(clip.times, time) });
}

export const start = () =>
  alone(async () => {
    update({ listing: await get("clips") });
    const { clips } = state.listing;
    await load((clips.find(({ id }) => location.hash === `#${id}`) ?? clips[0]).id);
  });

export const openClip = (id) => alone(() => load(id));

export const showTrack = (number) =>
  alone(async () => {
    const clip = await view(state.id, number);
    const { times } = clip.track;
    const frame = nearest(clip.times, times[nearest(times, now())]);
    update({ clip, frame, landing: null, stretch: null });
  });

/** Saves these entries in place of the clip's, and shows the result for `track`. */
function save(entries, history, track = state.clip.track?.number) {
  return alone(async () => {
    const body = JSON.stringify({ before: state.clip.entries, after: entries });
    await request(`clips/${state.id}/corrections`, { method: "PUT", body });
    const clip = await view(state.id, track);
    const { quality, causes } = clip;
    // The list keeps its order, so that a mended clip does not jump away.
    const clips = state.listing.clips.map((row) =>
      row.id === state.id ? { ...row, quality, causes, corrections: entries.length } : row,
    );
    update({ clip, history, listing: { ...state.listing, clips }, landing: null, stretch: null });
  });
}

function change(entries, track) {
  return save(entries, { undo: [...state.history.undo, state.clip.entries], redo: [] }, track);
}

export const addEntry = (entry, track) => change([...state.clip.entries, entry], track);
export const removeEntry = (index) => change(state.clip.entries.toSpliced(index, 1));

/** Past this visit's first change, it takes back earlier visits' entries, the last first. */
export function undo() {
  const { clip, history } = state;
  const entries = history.undo.at(-1) ?? clip.entries.slice(0, -1);
  return save(entries, { undo: history.undo.slice(0, -1), redo: [...history.redo, clip.entries] });
}

export function redo() {
  const { clip, history } = state;
  const undone = [...history.undo, clip.entries];
  return save(history.redo.at(-1), { undo: undone, redo: history.redo.slice(0, -1) });
}
