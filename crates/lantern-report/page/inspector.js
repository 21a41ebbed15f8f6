import { badge, element, table } from "./dom.js";
import { difference, interval, signed, written } from "./numbers.js";
import { CLASSES } from "./values.js";

/** @import { Child } from "./dom.js" */
/** @import { Layers } from "./layers.js" */
/** @import { Pixel, Point } from "./types.ts" */

/**
 * One pixel's values, and the range that was allowed for them.
 * @param {Layers} layers
 * @param {Point} point
 */
export function inspect(layers, point) {
  const { values, names, exhibit } = layers;
  if (!values) return [];
  const pixel = values.at(point);
  const { state, reference, actual, low, high, classes } = pixel;
  const write = (/** @type {number} */ value) => written(value, values.digits);
  const differences = actual.map((value, at) => difference(value, reference[at]));
  const actuals = actual.map((value, at) => {
    const isInside = !low || !high || (value >= low[at] && value <= high[at]);
    const isRefused = state === "significant" && !isInside && classes?.[at] !== "undefined";
    return isRefused ? element("mark", {}, write(value)) : write(value);
  });
  const ranges = reference.map((_, at) => {
    if (classes?.[at] === "undefined") return "anything";
    return low && high ? interval(low[at], high[at], values.digits) : "";
  });
  // A scene's range is widened only until it holds the pixel, so it may be wider still.
  const allowed = state === "accepted" && !classes ? "Allowed, at least" : "Allowed";
  const before = layers.baselineAt(point);

  /** @type {Child[][]} */
  const rows = [[names.reference, ...reference.map(write)]];
  if (layers.phone) rows.push([names.phone, ...layers.phone.at(point).actual.map(write)]);
  if (before) rows.push([names.baseline, ...before.map(write)]);
  if (layers.has("actual")) {
    rows.push([names.actual, ...actuals]);
    rows.push(["Difference", ...differences.map((it) => signed(it, 4))]);
  }
  // An empty row keeps the table still as the pointer moves.
  if (values.bounds.length > 0) rows.push([low ? allowed : "", ...ranges]);

  const channels = [..."RGBA".slice(0, values.channels)];
  const kind = values.digits > 3 && channels.length > 2 ? "long" : "";
  const worstClass = CLASSES.findLast((name) => classes?.includes(name));
  const isHidden = state !== "equal" && differences.every((it) => it === 0);
  const remark =
    (pixel.isUnranged && "No range was derived for this pixel. `lantern explain` derives one.") ||
    (values.isRounded && "So large a picture keeps only three digits of each value here.") ||
    (isHidden && "The difference is too small for these values to show.");
  return [
    element(
      "h3",
      {},
      `Pixel ${point.x},${point.y}`,
      worstClass && badge(worstClass),
      layers.has("actual") && pixelVerdict(pixel, exhibit.failsOnAverage),
    ),
    element("div", { class: "scroller" }, table(`numbers ${kind}`, ["", ...channels], rows)),
    element("p", { class: "muted" }, remark),
  ];
}

/**
 * @param {Pixel} pixel
 * @param {boolean} failsOnAverage
 */
function pixelVerdict({ state, classes }, failsOnAverage) {
  if (state === "significant") return badge("fail", "outside the tolerance");
  if (state === "unjudged" || classes?.includes("undefined")) return badge("skipped", "not judged");
  if (state === "equal") return badge("identical", "equal");
  return failsOnAverage
    ? badge("fail", "adds to the mean error")
    : badge("pass", "within the tolerance");
}
