/** @import { Line } from "./types.ts" */

/** @typedef {Node | string | false | undefined} Child */

/**
 * Builds an element. Strings become text nodes, so users' text is never read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children.filter((child) => child !== false && child !== undefined));
  return node;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} label
 * @param {() => void} onClick
 * @param {Record<string, string>} attributes
 */
export function button(label, onClick, attributes = {}) {
  const node = element("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", onClick);
  return node;
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function section(title, ...children) {
  return element("section", {}, element("h3", {}, title), ...children);
}

/**
 * A table whose first row and first column are headings.
 * @param {string} className
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(className, headings, rows) {
  const head = headings.map((heading) => element("th", { scope: "col" }, heading));
  const body = rows.map(([first, ...rest]) => {
    const cells = rest.map((cell) => element("td", {}, cell));
    return element("tr", {}, element("th", { scope: "row" }, first), ...cells);
  });
  const parts = [element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body)];
  return element("table", { class: className }, ...parts);
}

/**
 * The terms and definitions of a list. A label is not repeated.
 * @param {Line[]} lines
 */
export function definitions(lines) {
  return lines.flatMap(({ label, text }, index) => {
    const [first, ...rest] = text.split("\n");
    const more = rest.length > 0 && element("span", { class: "more" }, rest.join("\n"));
    const definition = element("dd", { "data-label": label }, first, more);
    return label === lines[index - 1]?.label
      ? [definition]
      : [element("dt", {}, label), definition];
  });
}

/** @type {Record<string, string>} */
const SIGNS = {
  pass: "✓",
  fail: "✕",
  error: "!",
  "known-failure": "◐",
  missing: "∅",
  regressed: "▼",
  improved: "▲",
  drifted: "≈",
  new: "+",
  identical: "=",
};

/**
 * A verdict or a change, as a sign and a word, so that colour is not needed.
 * @param {string} word
 * @param {string} text
 */
export function badge(word, text = word) {
  return element("span", { class: "badge", "data-word": word, "data-sign": SIGNS[word] }, text);
}

/** @param {number} count */
export function grouped(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}
