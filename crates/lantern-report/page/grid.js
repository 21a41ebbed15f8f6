import { badge, button, byId, element, grouped } from "./dom.js";

/** @import { Result, Run } from "./types.ts" */

/** The table of cases by adapters, most urgent first, and its filter. */
export class Grid {
  /** @type {Map<Result, HTMLButtonElement>} in reading order */
  cells = new Map();
  /** @type {Map<HTMLElement, Result[]>} */
  rows = new Map();
  /** @type {Result[]} those that the filter lets through, in reading order */
  shown = [];
  /** @type {Result | undefined} */
  selected;
  /** @type {Set<string>} the verdicts and changes whose chips are pressed */
  wanted = new Set();
  input = /** @type {HTMLInputElement} */ (byId("filter"));

  /**
   * @param {Run} run
   * @param {(result: Result) => void} onSelect
   */
  constructor(run, onSelect) {
    this.onSelect = onSelect;
    const adapters = [...new Set(run.results.map((result) => result.adapter))].sort();
    const headings = ["case", ...adapters].map((name) => element("th", { scope: "col" }, name));
    const byUrgency = run.results.toSorted((a, b) => a.urgency - b.urgency);
    const body = element("tbody");
    for (const [name, results] of Map.groupBy(byUrgency, (result) => result.case)) {
      const row = element("tr", {}, element("th", { scope: "row" }, name));
      for (const adapter of adapters) {
        const here = results.filter((result) => result.adapter === adapter);
        row.append(element("td", {}, ...here.map((result) => this.addCell(result))));
      }
      this.rows.set(row, results);
      body.append(row);
    }
    byId("grid").append(element("thead", {}, element("tr", {}, ...headings)), body);
    body.addEventListener("keydown", (event) => this.onArrow(event));

    const words = Map.groupBy(byUrgency.flatMap(wordsOf), (word) => word);
    byId("chips").append(...[...words].map(([word, all]) => this.chip(word, all.length)));
    this.input.addEventListener("input", () => this.filter());
    this.input.addEventListener("keydown", (event) => {
      if (event.key === "Enter") this.select(this.shown[0], true);
    });
    this.filter();
  }

  /** @param {Result} result */
  addCell(result) {
    const words = wordsOf(result).filter((word) => word !== "identical");
    const cell = button("", () => this.select(result), { class: "cell", tabindex: "-1" });
    const hint = result.diagnosis[0]?.fault ?? (result.warnings && "warning");
    cell.append(...words.map((word) => badge(word)), element("small", {}, hint));
    cell.dataset.outcome = result.outcome;
    this.cells.set(result, cell);
    return cell;
  }

  /**
   * @param {string} word
   * @param {number} count
   */
  chip(word, count) {
    const toggle = () => {
      if (!this.wanted.delete(word)) this.wanted.add(word);
      chip.ariaPressed = String(this.wanted.has(word));
      this.filter();
    };
    const chip = button("", toggle, { "aria-pressed": "false" });
    chip.append(badge(word, `${grouped(count)} ${word}`));
    return chip;
  }

  filter() {
    const terms = this.input.value.toLowerCase().split(/\s+/);
    this.shown = [...this.cells.keys()].filter((result) => {
      const [words, faults] = [wordsOf(result), result.diagnosis.map(({ fault }) => fault)];
      const text = [result.case, result.adapter, ...words, ...faults].join(" ").toLowerCase();
      const isWanted = this.wanted.size === 0 || words.some((word) => this.wanted.has(word));
      return isWanted && terms.every((term) => text.includes(term));
    });
    const shown = new Set(this.shown);
    for (const [result, cell] of this.cells) cell.hidden = !shown.has(result);
    for (const [row, results] of this.rows) row.hidden = !results.some((it) => shown.has(it));
    byId("shown").textContent = `${grouped(shown.size)} of ${grouped(this.cells.size)} shown`;
    this.markSelection();
  }

  /**
   * @param {Result | undefined} result
   * @param {boolean} focus
   */
  select(result, focus = false) {
    const cell = result && this.cells.get(result);
    if (!cell) return;
    if (result !== this.selected) this.onSelect(result);
    this.selected = result;
    this.markSelection();
    if (focus) cell.focus();
    cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** The grid is one stop for the Tab key: the selected cell or, if that is hidden, the first. */
  markSelection() {
    const stop = this.shown.find((result) => result === this.selected) ?? this.shown[0];
    for (const [result, cell] of this.cells) {
      cell.tabIndex = result === stop ? 0 : -1;
      cell.ariaCurrent = result === this.selected ? "true" : null;
    }
  }

  /**
   * Selects the next or the previous result that is shown, and that `among` accepts.
   * @param {number} direction
   * @param {(result: Result) => boolean} among
   * @param {Result | undefined} from
   */
  step(direction, among = () => true, from = this.selected) {
    const results = this.shown.filter(among);
    const focus = !document.activeElement?.matches("input, .stage");
    this.select(results[(from ? results.indexOf(from) : -1) + direction], focus);
  }

  /** @param {KeyboardEvent} event */
  onArrow(event) {
    const from = this.shown.find((result) => this.cells.get(result) === event.target);
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!from || !direction) return;
    event.preventDefault();
    const line = event.key === "ArrowUp" || event.key === "ArrowDown" ? "adapter" : "case";
    this.step(direction, (result) => result[line] === from[line], from);
  }
}

/**
 * Its verdict, and its change if that says more.
 * @param {Result} result
 */
export function wordsOf({ outcome, change }) {
  return change && change !== outcome ? [outcome, change] : [outcome];
}
