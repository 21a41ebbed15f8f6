import { element, section, table } from "./dom.js";
import { grouped } from "./numbers.js";
import { CLASSES } from "./values.js";

/** @import { Class, Scale } from "./types.ts" */

/** Even a picture that is off by 1/255 gets an axis this long. */
const MIN_BARS = 8;
const MAX_LABELLED_BARS = 12;

/** @param {number[]} counts of pixels, by their difference in 255ths */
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
  const label = `${grouped(counts[0] ?? 0)} pixels are equal, and the furthest is off by ${last}/255`;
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
    element("p", { class: "muted" }, "Pixels by their difference in 255ths, on a log scale."),
  );
}

/** @param {number[]} color */
function swatch(color) {
  return element("i", { class: "swatch", style: `background: rgb(${color})` });
}

/**
 * @param {Scale} scale
 * @param {boolean} failsOnAverage
 */
export function heatLegend({ accepted, significant }, failsOnAverage) {
  const starts = accepted.map((_, band) => String(2 ** band));
  const [cold, hot] = [accepted, significant].map((colors) => colors.map(swatch));
  const rows = failsOnAverage
    ? [["Differs", ...hot]]
    : [
        ["Within", ...cold],
        ["Outside", ...hot],
      ];
  const remark = failsOnAverage
    ? "No single pixel is too far off, but the mean error is too large."
    : "Difference in 255ths, within and outside the tolerance. Near black is equal, and grey is masked.";
  return [table("legend", ["Heat map", ...starts], rows), element("p", { class: "muted" }, remark)];
}

/** @type {Record<Class, string>} */
const MEANINGS = {
  untouched: "not written",
  narrow: "every correct GPU gives nearly the same",
  wide: "correct GPUs may differ visibly",
  undefined: "a correct GPU may give anything",
};

/**
 * @param {Scale} scale
 * @param {boolean} isSampled
 */
export function classLegend({ classes, unranged }, isSampled) {
  const rows = CLASSES.map((name, at) => {
    const meaning = element("span", { class: "muted" }, MEANINGS[name]);
    return element("li", {}, swatch(classes[at]), element("b", {}, name), meaning);
  });
  const why = element("span", { class: "muted" }, "neither sampled nor in dispute");
  const rest = isSampled && element("li", {}, swatch(unranged), element("b", {}, "no range"), why);
  return [element("ul", { class: "classes" }, ...rows.slice(1), rows[0], rest)];
}
