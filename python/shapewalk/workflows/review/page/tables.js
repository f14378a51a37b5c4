// The means and the steps of the track on show. A mean that a correction changed lights up.

import { byId, html } from "./dom.js";
import { chooseLanding } from "./playback.js";
import { state, watch } from "./state.js";

let earlier = { of: null, texts: new Map() };

const fixed = (value, decimals) => (value === null ? "–" : value.toFixed(decimals));
const faint = (text) => html("span", { class: "faint" }, text);
const heading = (text, kind = "faint") => html("th", { class: kind }, text);

function drawMeans() {
  const { number, means = [], reason } = state.clip?.track ?? {};
  const current = { of: `${state.id} ${number}`, texts: new Map() };
  const isKnown = ({ cells }) => cells.some(([value]) => value !== null);
  const rows = means.filter(isKnown).map(({ label, unit, decimals, cells }) => {
    const cell = ([value, error], side) => {
      const [key, text] = [`${label} ${side}`, fixed(value, decimals)];
      const changed = earlier.of === current.of && earlier.texts.get(key) !== text;
      current.texts.set(key, text);
      const attributes = { class: changed ? "changed" : "", colspan: cells[1] ? undefined : 2 };
      return html("td", attributes, text, error !== null && faint(` ± ${fixed(error, decimals)}`));
    };
    return html("tr", {}, html("th", {}, label, faint(` ${unit}`)), cells.map(cell));
  });
  const head = html("tr", {}, heading(""), heading("Left", "left"), heading("Right", "right"));
  byId("means").replaceChildren(head, ...rows);
  const missing = means.filter((mean) => !isKnown(mean)).map(({ label }) => label.toLowerCase());
  const names = rows.length ? missing.join(", ") : "all";
  byId("missing").textContent = missing.length ? `Empty: ${names}${reason && ` (${reason})`}.` : "";
  earlier = current;
}

function drawSteps() {
  const { steps = [], unit = "m" } = state.clip?.track ?? {};
  const titles = ["Foot", "Lands, s", "Off, s", "Step, s", `Step, ${unit}`];
  const rows = steps.map((step) => {
    const times = [step.heel_strike, step.toe_off, step.step_time, step.step_length];
    const attributes = {
      class: step.steady ? "" : "faint",
      title: step.reason,
      "aria-current": step === state.landing,
      onclick: () => chooseLanding(step),
    };
    const cells = times.map((value) => html("td", {}, fixed(value, 2)));
    return html("tr", attributes, heading(step.side + (step.guess ? "?" : ""), step.side), cells);
  });
  byId("steps").replaceChildren(html("tr", {}, titles.map((title) => heading(title))), ...rows);
}

watch(["clip"], drawMeans);
watch(["clip", "landing"], drawSteps);
