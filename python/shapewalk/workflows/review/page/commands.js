// Each thing that the user can do, with its button, its key, and when it is possible.

import { byId, html } from "./dom.js";
import { step, stepLanding, togglePlay } from "./playback.js";
import { addEntry, openClip, redo, undo } from "./server.js";
import { now, seconds, state, update, watch } from "./state.js";

const correct = (fields) => addEntry({ track: state.clip.track.number, ...fields });

export const addLanding = (side, time) => correct({ do: "set_landing", side, heel_strike: time });

/** `times` has the new heel_strike and perhaps toe_off. With neither, the landing is removed. */
export function setLanding({ side, heel_strike }, times) {
  return correct({ do: "set_landing", side, near: Number(heel_strike.toFixed(4)), ...times });
}

function setEnd(end) {
  const stretch = { ...state.stretch, [end]: now() };
  update({ stretch: stretch.start > stretch.end ? { [end]: now() } : stretch });
}

function nextClip(way) {
  const { clips } = state.listing;
  const next = clips[clips.findIndex(({ id }) => id === state.id) + way];
  if (next) openClip(next.id);
}

const hasClip = () => state.clip;
const hasTrack = () => state.clip?.track;
const canEdit = () => hasTrack() && !state.busy;
const hasLanding = () => canEdit() && state.landing;
const canUndo = () => hasClip() && !state.busy && (state.history.undo[0] || state.clip.entries[0]);
const canRedo = () => !state.busy && state.history.redo.length;
const onStretch = (kind) => () => correct({ do: kind, ...state.stretch });
const moveHere = () => setLanding(state.landing, { heel_strike: now() });
const clear = () => update({ stretch: null, landing: null, marks: null, problem: null });

// The button's id, the key, what it does, when it can, and how.
const COMMANDS = [
  ["play", "Space", "Play or pause", hasClip, togglePlay],
  ["back", "←", "Back a frame", hasClip, () => step(-1)],
  ["forward", "→", "On a frame", hasClip, () => step(1)],
  [null, "Shift+←", "Back ten frames", hasClip, () => step(-10)],
  [null, "Shift+→", "On ten frames", hasClip, () => step(10)],
  [null, "↑", "The landing before", hasTrack, () => stepLanding(-1)],
  [null, "↓", "The next landing", hasTrack, () => stepLanding(1)],
  ["close", "C", "Follow the person closely", hasTrack, () => update({ close: !state.close })],
  ["add-left", "L", "Add a left landing here", canEdit, () => addLanding("left", now())],
  ["add-right", "R", "Add a right landing here", canEdit, () => addLanding("right", now())],
  ["move", "M", "Move the chosen landing here", hasLanding, moveHere],
  ["remove", "Delete", "Remove the chosen landing", hasLanding, () => setLanding(state.landing)],
  ["start", "I", "Start the stretch here", hasTrack, () => setEnd("start")],
  ["end", "O", "End the stretch here", hasTrack, () => setEnd("end")],
  ["clear", "Escape", "Choose nothing", () => state.stretch || state.landing || state.marks, clear],
  ["swap", "X", "Exchange left and right", canEdit, onStretch("swap_sides")],
  ["confirm", "K", "Keep left and right as they are", canEdit, onStretch("confirm_sides")],
  ["drop", "D", "Drop the stretch", canEdit, onStretch("drop")],
  ["mark", "F", "Mark a floor distance", canEdit, () => update({ marks: [], playing: false })],
  ["undo", "Ctrl+Z", "Undo", canUndo, undo],
  ["redo", "Ctrl+Shift+Z", "Redo", canRedo, redo],
  [null, "P", "The clip before", () => state.listing, () => nextClip(-1)],
  [null, "N", "The next clip", () => state.listing, () => nextClip(1)],
].map(([id, key, does, can, run]) => ({ button: byId(id), key, does, can, run }));

const KEY_NAMES = {
  " ": "Space",
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Backspace: "Delete",
};

function onKey(event) {
  const typing = event.target.matches("input, select") && event.key !== "Escape";
  if (typing || event.altKey) return;
  const name = KEY_NAMES[event.key] ?? event.key.replace(/^.$/, (key) => key.toUpperCase());
  const held = `${event.ctrlKey || event.metaKey ? "Ctrl+" : ""}${event.shiftKey ? "Shift+" : ""}`;
  const command = COMMANDS.find(({ key }) => key === held + name);
  if (!command?.can()) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) command.run();
}

function stretchInWords() {
  const { start, end } = state.stretch ?? {};
  const from = start === undefined ? "the start" : seconds(start);
  const to = end === undefined ? "the end" : seconds(end);
  return state.stretch ? `From ${from} to ${to}` : "The whole track";
}

for (const { button, key, does, run } of COMMANDS) {
  byId("keys").append(html("tr", {}, html("th", {}, key), html("td", {}, does)));
  button?.addEventListener("click", run);
  button?.setAttribute("title", `${does} (${key})`);
}
document.addEventListener("keydown", onKey);
byId("rate").addEventListener("change", ({ target }) => target.blur());

watch(["clip", "busy", "landing", "stretch", "marks", "history"], () => {
  for (const { button, can } of COMMANDS) button?.toggleAttribute("disabled", !can());
  byId("stretch").textContent = stretchInWords();
});
watch(["close"], () => byId("close").setAttribute("aria-pressed", state.close));
watch(["playing"], () => (byId("play").textContent = state.playing ? "Pause" : "Play"));
watch(["clip", "frame"], () => {
  byId("clock").textContent = state.clip ? `${now().toFixed(3)} s` : "";
});
