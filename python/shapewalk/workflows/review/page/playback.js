// Which frame is on show: seeking, stepping and playing.

import { byId } from "./dom.js";
import { clamp, nearest, now, state, update } from "./state.js";

export function seek(time, changes = {}) {
  update({ frame: nearest(state.clip.times, time), playing: false, ...changes });
}

export function step(frames) {
  update({ frame: clamp(state.frame + frames, 0, state.clip.times.length - 1), playing: false });
}

export const chooseLanding = (landing) => seek(landing.heel_strike, { landing });

/** Goes to the next landing, or with a `way` of -1 to the one before. */
export function stepLanding(way) {
  const ahead = ({ heel_strike }) => way * (nearest(state.clip.times, heel_strike) - state.frame);
  const [next] = state.clip.track.steps
    .filter((landing) => ahead(landing) > 0)
    .sort((a, b) => ahead(a) - ahead(b));
  if (next) chooseLanding(next);
}

let request;

export function togglePlay() {
  cancelAnimationFrame(request);
  update({ playing: !state.playing });
  let [time, last] = [now(), performance.now()];
  const tick = () => {
    if (!state.playing) return;
    const { times } = state.clip;
    const { start = times[0], end = times.at(-1) } = state.stretch ?? {};
    const clock = performance.now();
    time += ((clock - last) / 1000) * byId("rate").value;
    last = clock;
    if (time > end) time = start;
    const frame = nearest(times, time);
    if (frame !== state.frame) update({ frame });
    request = requestAnimationFrame(tick);
  };
  tick();
}
