import { element, grouped, section, table } from "./dom.js";

/** @import { Run } from "./types.ts" */

/** Even a picture that is off by one level gets an axis this long. */
const MIN_BARS = 8;
const MAX_LABELLED_BARS = 12;

/** @param {number[]} counts of pixels, by their difference in levels */
export function histogram(counts) {
  const last = counts.findLastIndex((count) => count > 0);
  const shown = counts.slice(0, Math.max(last + 1, MIN_BARS));
  const tallest = Math.log1p(Math.max(...shown, 1));
  const isLabelled = shown.length <= MAX_LABELLED_BARS;
  const tickStep = isLabelled ? 1 : 2 ** Math.ceil(Math.log2(shown.length / MIN_BARS));
  const compact = new Intl.NumberFormat("en", { notation: "compact" });
  const bars = shown.map((count, level) =>
    element("span", {
      title: `${grouped(count)} off by ${level}`,
      style: `height: ${(100 * Math.log1p(count)) / tallest}%`,
      "data-tick": level % tickStep === 0 ? level : "",
      "data-count": count > 0 && (isLabelled || level === 0) ? compact.format(count) : "",
    }),
  );
  const label = `${grouped(counts[0] ?? 0)} pixels are equal, and the furthest is ${last} levels off`;
  return section(
    "Histogram",
    element(
      "div",
      {
        class: "histogram",
        style: `gap: ${isLabelled ? 3 : 0}px`,
        role: "img",
        "aria-label": label,
      },
      ...bars,
    ),
    element("p", { class: "muted" }, "Pixels by levels off; log scale."),
  );
}

/** @param {Run["scale"]} scale */
export function legend({ accepted, significant }) {
  const swatches = (/** @type {number[][]} */ colors) =>
    colors.map((color) => element("i", { style: `background: rgb(${color})` }));
  const starts = accepted.map((_, band) => String(2 ** band));
  const rows = [
    ["Within", ...swatches(accepted)],
    ["Outside", ...swatches(significant)],
  ];
  return section(
    "Heat map scale",
    table("legend", ["", ...starts], rows),
    element(
      "p",
      { class: "muted" },
      "Levels off, within and outside the tolerance. Grey is equal.",
    ),
  );
}
