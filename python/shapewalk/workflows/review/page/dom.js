// Makes elements. Strings become text nodes, so a name from a manifest is never markup.

export const byId = (id) => document.getElementById(id);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS(byId("timeline").namespaceURI, tag), attributes, children);

const style = getComputedStyle(document.documentElement);
export const colour = (name) => style.getPropertyValue(`--${name}`);

/** A cleared context that draws in CSS pixels, sharply on any screen. */
export function freshContext(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineCap = context.lineJoin = "round";
  return context;
}

export function strokeLine(context, points, stroke, width) {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
  Object.assign(context, { strokeStyle: stroke, lineWidth: width }).stroke();
}

/** Follows the pointer from a press on `element` to its release. */
export function follow(element, press, { move, release }) {
  const dragging = new AbortController();
  const options = { signal: dragging.signal };
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", move, options);
  element.addEventListener("pointerup", (event) => release?.(event), options);
  element.addEventListener("lostpointercapture", () => dragging.abort(), options);
}
