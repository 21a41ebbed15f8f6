import { button, element, prose } from "./dom.js";
import { FILES_LOST, later, loadData } from "./files.js";

/** @import { Mark, Result } from "./types.ts" */

/** The lines that stay in sight on each side of a mark. */
const CONTEXT = 3;
/** Fewer lines than this are not worth folding away. */
const MIN_FOLD = 8;
/** A file of this many lines is shown whole. */
const SHORT_FILE = 40;

/** @type {Mark["tone"][]} the gravest first */
const TONES = ["error", "warning", "note", "related", "assumption", "mutant", "unreached"];

/** The user's files, with each mark where it belongs. */
export class SourceView {
  /** @type {Map<Mark, HTMLElement>} */
  remarks = new Map();

  /** @param {Result} result */
  constructor({ marks, sources = [] }) {
    const marksOf = Map.groupBy(marks, (mark) => mark.file);
    const files = new Set([...marksOf.keys(), ...sources.map(({ file }) => file)]);
    const listings = [...files].map(async (file) => {
      const path = sources.find((source) => source.file === file)?.text;
      /** @type {string | undefined} */
      const text = await loadData(path);
      const notice = path && text === undefined && element("p", { class: "muted" }, FILES_LOST);
      const [here, lines] = [marksOf.get(file) ?? [], text?.replace(/\r?\n$/, "").split(/\r?\n/)];
      const isOpen = here.length > 0 || files.size === 1;
      const title = element("summary", {}, file);
      const body = this.listing(lines ?? [], here);
      return element(
        "details",
        { class: "source", ...(isOpen && { open: "" }) },
        title,
        notice,
        ...body,
      );
    });
    this.loaded = Promise.all(listings);
    this.root = files.size > 0 && later(this.loaded);
  }

  /** @param {Mark} mark */
  async reveal(mark) {
    await this.loaded;
    const remark = this.remarks.get(mark);
    remark?.closest("details")?.setAttribute("open", "");
    remark?.scrollIntoView({ block: "center" });
    remark?.focus({ preventScroll: true });
  }

  /**
   * @param {string[]} lines
   * @param {Mark[]} marks
   */
  listing(lines, marks) {
    // A mark with no line to go under has the index -1.
    const marksAt = Map.groupBy(marks, ({ line = 0 }) => (line <= lines.length ? line - 1 : -1));
    const row = (/** @type {number} */ at) => this.row(at + 1, lines[at], marksAt.get(at) ?? []);
    const isNearMark = (/** @type {number} */ at) =>
      Array.from({ length: 2 * CONTEXT + 1 }, (_, step) => at + step - CONTEXT).some(
        (other) => other >= 0 && marksAt.has(other),
      );

    /** @type {{ isFar: boolean, indices: number[] }[]} */
    const stretches = [];
    for (const at of lines.keys()) {
      const isFar = lines.length > SHORT_FILE && !isNearMark(at);
      if (stretches.at(-1)?.isFar !== isFar) stretches.push({ isFar, indices: [] });
      stretches.at(-1)?.indices.push(at);
    }
    const blocks = stretches.map(({ isFar, indices }) => {
      const block = element("div");
      const unfold = () => block.replaceChildren(...indices.flatMap(row));
      const label = `Show lines ${indices[0] + 1} to ${indices[0] + indices.length}`;
      if (isFar && indices.length >= MIN_FOLD)
        block.append(button(label, unfold, { class: "fold" }));
      else unfold();
      return block;
    });
    const homeless = (marksAt.get(-1) ?? []).map((mark) => this.remark(mark, `${mark.place}: `));
    return [...homeless, ...blocks];
  }

  /**
   * A line, and the remarks under it.
   * @param {number} number
   * @param {string} text
   * @param {Mark[]} marks
   */
  row(number, text, marks) {
    const sorted = marks.toSorted((a, b) => TONES.indexOf(a.tone) - TONES.indexOf(b.tone));
    const unreached = sorted.find((mark) => mark.tone === "unreached");
    const spoken = sorted.filter((mark) => mark.tone !== "unreached");
    const line = element(
      "div",
      { class: "line", "data-line": number, "data-tone": sorted[0]?.tone ?? "" },
      element("code", {}, ...underlined(text, spoken)),
      unreached && element("small", {}, unreached.title),
    );
    const where = (/** @type {Mark} */ { column }) =>
      column && spoken.length > 1 ? `column ${column}: ` : "";
    return [line, ...spoken.map((mark) => this.remark(mark, where(mark)))];
  }

  /**
   * @param {Mark} mark
   * @param {string} prefix
   */
  remark(mark, prefix) {
    const link = !!mark.case && element("a", { href: mark.case, download: "" }, "Download a case");
    const remark = element(
      "div",
      { class: "remark", "data-tone": mark.tone, tabindex: -1 },
      element("b", {}, prefix, mark.tone === "assumption" && "assumes ", ...prose(mark.title)),
      ...mark.notes.map((note) => element("p", {}, ...prose(note))),
      link && element("p", {}, link, " that repeats it"),
    );
    this.remarks.set(mark, remark);
    return remark;
  }
}

/**
 * A line, with the code of each mark underlined. Of two that overlap, the earlier in `marks` is.
 * @param {string} text
 * @param {Mark[]} marks
 */
function underlined(text, marks) {
  /** @type {{ start: number, end: number, tone: string }[]} */
  const spans = [];
  for (const mark of marks.filter(({ column }) => column)) {
    const { start, end } = spanOf(text, mark);
    if (spans.every((other) => end <= other.start || start >= other.end))
      spans.push({ start, end, tone: mark.tone });
  }
  spans.sort((a, b) => a.start - b.start);
  const parts = spans.flatMap(({ start, end, tone }, at) => [
    text.slice(spans[at - 1]?.end, start),
    element("u", { "data-tone": tone }, text.slice(start, end)),
  ]);
  return [...parts, text.slice(spans.at(-1)?.end)];
}

/**
 * Where a mark's own code lies in its line or, if that is not known, the word at its column.
 * @param {string} text
 * @param {Mark} mark
 */
function spanOf(text, { column = 1, code }) {
  const start = [...text].slice(0, column - 1).join("").length;
  const rest = text.slice(start);
  const [first] = code.split(/\r?\n/);
  const word = rest.match(/^(\d[\w.]*|\w+|[<>=!&|]+|\S)/u)?.[0] ?? "";
  return { start, end: start + (first && rest.startsWith(first) ? first : word).length };
}
