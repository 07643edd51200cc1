// Makes elements and words. A string only ever becomes a text node, so nothing in a run is markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} classes
 * @param {Child[]} children
 */
function make(tag, classes = "", ...children) {
  const element = document.createElement(tag);
  if (classes) element.className = classes;
  fill(element, children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Task} task */
function idOf(task) {
  return task.id ?? task.task;
}

/** A bare name might be the id of an element, which the browser would jump to. @param {string} id */
function addressOf(id) {
  return `#task=${encodeURIComponent(id)}`;
}

/** @param {Task} task */
function wantsAttention(task) {
  return ["failed", "waiting", "running"].includes(task.state);
}

/** @param {string} id @param {string} classes @param {Child[]} children */
function linkTo(id, classes, ...children) {
  const link = make("a", classes, ...children);
  link.href = addressOf(id);
  return link;
}

/** @param {string} state */
function pill(state) {
  return make("span", `pill ${state}`, state);
}

/** @param {number} seconds */
function duration(seconds) {
  const whole = Math.floor(seconds);
  const two = (/** @type {number} */ n) => String(Math.floor(n) % 60).padStart(2, "0");
  if (seconds < 0.01) return `${+(seconds * 1000).toFixed(2)}ms`;
  if (seconds < 1) return `${Math.floor(seconds * 1000 + 1e-6)}ms`;
  if (seconds < 60) return `${+seconds.toFixed(1)}s`;
  if (seconds < 3600) return `${Math.floor(whole / 60)}m ${two(whole)}s`;
  return `${Math.floor(whole / 3600)}h ${two(whole / 60)}m`;
}

/** @param {number} n @param {string} noun */
function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {string} time */
function date(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });
}

/** @param {Usage} [usage] */
function spent(usage) {
  if (!usage) return "";
  const cost = usage.cost === undefined ? "" : `, cost ${usage.cost.toFixed(4)}`;
  return `${count(usage.input_tokens, "token")} in, ${usage.output_tokens.toLocaleString("en")} out${cost}`;
}

/** @param {(string | false | undefined)[]} facts */
function dotted(...facts) {
  return facts.filter(Boolean).join(" · ");
}
