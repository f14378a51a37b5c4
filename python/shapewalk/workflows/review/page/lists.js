// The heading, and the lists of clips, doubts, people and corrections.

import { byId, html } from "./dom.js";
import { chooseLanding, seek } from "./playback.js";
import { addEntry, openClip, removeEntry, showTrack } from "./server.js";
import { seconds, state, watch } from "./state.js";

const faint = (text) => html("span", { class: "faint" }, text);
const verdict = (quality) => quality && html("span", { class: `verdict ${quality}` }, quality);
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const row = (onclick, isCurrent, ...content) =>
  html("button", { class: "row", onclick, "aria-current": isCurrent }, ...content);

function fill(id, items, ifNone) {
  const none = html("li", {}, faint(ifNone));
  byId(id).replaceChildren(...(items.length ? items : [none]));
}

function drawClips() {
  const { folder, clips } = state.listing;
  byId("clips").hidden = clips.length < 2;
  byId("folder").replaceChildren(folder, faint(` · ${counted(clips.length, "clip")}`));
  const item = ({ id, name, labels, quality, causes, corrections }) => {
    const mended = corrections && counted(corrections, "correction");
    const lines = [labels.join(" · "), causes[0], mended].map((x) => x && html("small", {}, x));
    return html("li", {}, row(() => openClip(id), id === state.id, verdict(quality), name, lines));
  };
  fill("clip-list", clips.map(item));
  byId("clip-list").querySelector('[aria-current="true"]')?.scrollIntoView({ block: "nearest" });
}

function drawHeading() {
  const { name = "" } = state.listing?.clips.find(({ id }) => id === state.id) ?? {};
  const { quality, causes = [] } = state.clip ?? {};
  document.title = `${name} · shapewalk review`;
  document.body.classList.toggle("empty", !state.clip);
  byId("name").textContent = name;
  byId("verdict").replaceChildren(verdict(quality) ?? "");
  byId("causes").textContent = causes.join("; ");
}

function drawStatus() {
  const saved = state.clip?.entries.length || state.history.redo.length ? "Saved" : "";
  document.body.setAttribute("aria-busy", state.busy);
  byId("status").textContent = state.busy ? "Measuring…" : saved;
  byId("problem").hidden = !state.problem;
  byId("problem").textContent = state.problem;
}

function lookAt({ start, end }) {
  const landing = state.clip.track.steps.find(({ heel_strike }) => heel_strike === start);
  if (start === end && landing) chooseLanding(landing);
  else seek(start, { stretch: { start: +start.toFixed(4), end: +end.toFixed(4) }, landing: null });
}

function drawDoubts() {
  const { notes, track } = state.clip;
  const note = (text) => html("li", { class: "note" }, text);
  const doubt = (each) => {
    const when = html("b", {}, seconds(each.start));
    return html("li", {}, row(() => lookAt(each), false, when, ` ${each.why}`));
  };
  const { notes: own = [], doubts = [] } = track ?? {};
  fill("doubts", [...[...notes, ...own].map(note), ...doubts.map(doubt)], "Nothing stands out.");
}

function personItem({ number, steps, times }) {
  const [shown, isSubject] = [state.clip.track.number, number === state.clip.subject];
  const button = (text, title, entry, track) =>
    html("button", { title, onclick: () => addEntry(entry, track) }, text);
  const pick = { do: "set_subject", track: number };
  const join = { do: "join", tracks: [shown, number] };
  const span = `${times[0].toFixed(1)}\u00a0to\u00a0${times.at(-1).toFixed(1)}\u00a0s`;
  const facts = `${counted(steps, "step")}, ${span}`;
  const name = `Track ${number}${isSubject ? " · subject" : ""}`;
  return html(
    "li",
    { "data-track": number },
    row(() => showTrack(number), number === shown, name, html("br"), faint(facts)),
    number !== shown && button(`Join to ${shown}`, "They are one person", join, shown),
    !isSubject && button("Make subject", "The clip is about this person", pick, number),
  );
}

function correctionItem(sentence, index) {
  const remove = { "aria-label": `Take back: ${sentence}`, onclick: () => removeEntry(index) };
  return html("li", {}, html("span", {}, `${index + 1}. ${sentence}`), html("button", remove, "×"));
}

watch(["listing", "id"], drawClips);
watch(["id", "clip"], drawHeading);
watch(["busy", "problem"], drawStatus);
watch(["clip"], () => {
  if (!state.clip) return;
  drawDoubts();
  fill("people", state.clip.people.map(personItem), "Nobody.");
  fill("corrections", state.clip.corrections.map(correctionItem), "None yet.");
});
