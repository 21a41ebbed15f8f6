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
 * A message, with what it puts between backticks shown as code.
 * @param {string} text
 */
export function prose(text) {
  const parts = text.split(/`([^`\n]+)`/);
  return parts.map((part, index) => (index % 2 === 1 ? element("code", {}, part) : part));
}

/**
 * The lines after a message's first. A compiler's excerpt points at a column, so it is not wrapped,
 * and the source lines in it are left as they are.
 * @param {string[]} lines
 */
function continuation(lines) {
  const isSource = (/** @type {string} */ line) => /^\s*\d+ [│|]/.test(line);
  const parts = lines.flatMap((line) => [...(isSource(line) ? [line] : prose(line)), "\n"]);
  return element(lines.some(isSource) ? "pre" : "span", { class: "more" }, ...parts.slice(0, -1));
}

/**
 * The terms and definitions of a list. A label is not repeated.
 * @param {Line[]} lines
 */
export function definitions(lines) {
  return lines.flatMap(({ label, text }, index) => {
    const [first, ...rest] = text.split("\n");
    const more = rest.length > 0 && continuation(rest);
    const definition = element("dd", { "data-label": label }, ...prose(first), more);
    return label === lines[index - 1]?.label
      ? [definition]
      : [element("dt", {}, label), definition];
  });
}

/** @param {Line[]} lines */
export function definitionList(lines) {
  return lines.length > 0 && element("dl", { class: "lines" }, ...definitions(lines));
}

/**
 * Whether the browser has its own use for this key or click, such as going back or opening a tab.
 * @param {KeyboardEvent | MouseEvent} event
 */
export function isForBrowser(event) {
  // AltGr, which many keyboards need for a bracket, is reported as Ctrl and Alt.
  return (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
}

/** @type {Record<string, string>} */
const SIGNS = {
  pass: "✓",
  fail: "✕",
  error: "!",
  "known-failure": "◐",
  skipped: "–",
  missing: "∅",
  absent: "○",
  "only-in-reference": "◧",
  "only-in-actual": "◨",
  hazard: "⚠\ufe0e",
  regressed: "▼",
  improved: "▲",
  drifted: "≈",
  new: "+",
  identical: "=",
  untouched: "■",
  narrow: "■",
  wide: "■",
  undefined: "■",
};

/**
 * A verdict or a change, as a sign and a word, so that colour is not needed.
 * @param {string} word
 * @param {string} text
 */
export function badge(word, text = word.replaceAll("-", " ")) {
  return element(
    "span",
    { class: "badge", "data-word": word, "data-sign": SIGNS[word] ?? "" },
    text,
  );
}
