import { resultLink } from "./address.js";
import { casesByUrgency } from "./chains.js";
import { badge, button, byId, element, isForBrowser } from "./dom.js";
import { grouped } from "./numbers.js";

/** @import { Address } from "./address.js" */
/** @import { Result, Run } from "./types.ts" */

/** The table of cases by adapters, most urgent first, and its filter. */
export class Grid {
  /** @type {Map<Result, HTMLAnchorElement>} in reading order */
  cells = new Map();
  /** @type {Map<HTMLElement, Result[]>} */
  rows = new Map();
  /** @type {Map<string, HTMLButtonElement>} by tag */
  chips = new Map();
  /** @type {Result[]} those that the filter lets through, in reading order */
  shown = [];
  /** @type {Result | undefined} */
  selected;
  input = /** @type {HTMLInputElement} */ (byId("filter"));

  /**
   * @param {Run} run
   * @param {object} listener
   * @param {(result: Result) => void} listener.onChoose
   * @param {() => void} listener.onFilter
   */
  constructor(run, listener) {
    this.listener = listener;
    const adapters = [...new Set(run.results.map((result) => result.adapter))].sort();
    const headings = adapters.map((id) =>
      element("th", { scope: "col", title: id }, shortName(run, id)),
    );
    const rows = casesByUrgency(run.results).map((it) => this.addRow(it, adapters));
    const body = element("tbody", {}, ...rows);
    const head = element("tr", {}, element("th", { scope: "col" }, "case"), ...headings);
    byId("grid").append(element("thead", {}, head), body);
    body.addEventListener("keydown", (event) => this.onArrow(event));

    const byUrgency = run.results.toSorted((a, b) => a.urgency - b.urgency);
    const tags = Map.groupBy(
      byUrgency.flatMap((result) => result.tags),
      (tag) => tag,
    );
    byId("chips").append(...[...tags].map(([tag, all]) => this.addChip(tag, all.length)));
    this.input.addEventListener("input", () => this.onFilterChange());
    this.input.addEventListener("keydown", (event) => this.onFilterKey(event));
  }

  /**
   * @param {Result[]} results of one case, the most urgent first
   * @param {string[]} adapters
   */
  addRow(results, adapters) {
    const choose = () => results.find((result) => this.shown.includes(result));
    const name = resultLink(results[0], () => this.choose(choose()));
    name.append(results[0].case);
    const hints = new Set(results.flatMap(faultsOf));
    if (hints.size === 0 && results.some((result) => result.warnings)) hints.add("warning");
    const heading = element(
      "th",
      { scope: "row" },
      name,
      element("small", {}, [...hints].join(", ")),
    );
    const cells = adapters.map((adapter) => {
      const here = results.filter((result) => result.adapter === adapter);
      return element("td", {}, ...here.map((result) => this.addCell(result)));
    });
    const row = element("tr", {}, heading, ...cells);
    this.rows.set(row, results);
    return row;
  }

  /** @param {Result} result */
  addCell(result) {
    const cell = resultLink(result, () => this.choose(result));
    cell.className = "cell";
    cell.dataset.outcome = outcomeOf(result);
    cell.append(...result.tags.filter((tag) => tag !== "identical").map((tag) => badge(tag)));
    this.cells.set(result, cell);
    return cell;
  }

  /**
   * @param {string} tag
   * @param {number} count
   */
  addChip(tag, count) {
    const chip = button("", () => {
      chip.ariaPressed = String(chip.ariaPressed !== "true");
      this.onFilterChange();
    });
    chip.append(`${grouped(count)} `, badge(tag));
    this.chips.set(tag, chip);
    return chip;
  }

  get pressedTags() {
    return [...this.chips].filter(([, chip]) => chip.ariaPressed === "true").map(([tag]) => tag);
  }

  /** @returns {Address} */
  get filter() {
    return { filter: this.input.value, only: this.pressedTags.join(",") };
  }

  set filter({ filter = "", only = "" }) {
    this.input.value = filter;
    for (const [tag, chip] of this.chips) chip.ariaPressed = String(only.split(",").includes(tag));
    this.applyFilter();
  }

  onFilterChange() {
    this.applyFilter();
    this.listener.onFilter();
  }

  /** @param {KeyboardEvent} event */
  onFilterKey(event) {
    if (event.key === "Enter") {
      event.preventDefault();
      this.choose(this.shown[0]);
    } else if (event.key === "Escape") {
      this.input.value = "";
      this.input.blur();
      this.onFilterChange();
    }
  }

  applyFilter() {
    const [terms, tags] = [this.input.value.toLowerCase().split(/\s+/), this.pressedTags];
    this.shown = [...this.cells.keys()].filter((result) => {
      const words = [result.case, result.adapter, ...result.tags, ...faultsOf(result)];
      const text = words.join(" ").toLowerCase();
      const isWanted = tags.length === 0 || tags.some((tag) => result.tags.includes(tag));
      return isWanted && terms.every((term) => text.includes(term));
    });
    const shown = new Set(this.shown);
    for (const [result, cell] of this.cells) cell.hidden = !shown.has(result);
    for (const [row, results] of this.rows) row.hidden = !results.some((it) => shown.has(it));
    const count = `${grouped(shown.size)} of ${grouped(this.cells.size)} shown`;
    byId("shown").textContent = shown.size < this.cells.size ? count : "";
    this.mark(this.selected);
  }

  /** @param {Result | undefined} result */
  choose(result) {
    if (!result) return;
    // In the picture, the arrow keys should go on moving the pixel.
    if (!document.activeElement?.matches(".stage")) this.cells.get(result)?.focus();
    this.listener.onChoose(result);
  }

  /**
   * Shows which result is open. The grid is one stop for the Tab key: that one, or else the first.
   * @param {Result | undefined} selected
   */
  mark(selected) {
    this.selected = selected;
    const stop = this.shown.find((result) => result === selected) ?? this.shown[0];
    for (const [result, cell] of this.cells) {
      cell.tabIndex = result === stop ? 0 : -1;
      cell.ariaCurrent = result === selected ? "true" : null;
    }
    if (selected) this.cells.get(selected)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /**
   * Chooses the next or the previous result that is shown, and that `among` accepts.
   * @param {number} direction
   * @param {(result: Result) => boolean} among
   * @param {Result | undefined} from
   */
  step(direction, among = () => true, from = this.selected) {
    const results = this.shown.filter(among);
    this.choose(results[(from ? results.indexOf(from) : -1) + direction]);
  }

  /** @param {KeyboardEvent} event */
  onArrow(event) {
    const from = this.shown.find((result) => this.cells.get(result) === event.target);
    const direction = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
    if (!from || !direction || isForBrowser(event)) return;
    event.preventDefault();
    const line = event.key === "ArrowUp" || event.key === "ArrowDown" ? "adapter" : "case";
    this.step(direction, (result) => result[line] === from[line], from);
  }
}

/**
 * What gives a result its colour.
 * @param {Result} result
 */
export function outcomeOf({ tags }) {
  return tags.includes("regressed") ? "fail" : tags[0];
}

/** @param {Result} result */
function faultsOf({ diagnosis, marks }) {
  return [...diagnosis.map(({ fault }) => fault), ...marks.flatMap(({ hazard }) => hazard ?? [])];
}

/**
 * An adapter's kind, if no other has it.
 * @param {Run} run
 * @param {string} id
 */
function shortName({ adapters }, id) {
  const kind = adapters.find((adapter) => adapter.id === id)?.kind;
  return kind && adapters.filter((adapter) => adapter.kind === kind).length === 1 ? kind : id;
}
