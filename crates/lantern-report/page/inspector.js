import { badge, element, table } from "./dom.js";
import { signed } from "./pane.js";

/** @import { Pixel, Point } from "./types.ts" */

/**
 * One pixel's values, and the range that was allowed for them.
 * @param {Point} point
 * @param {Pixel} pixel
 * @param {string} actualName
 */
export function inspect(point, pixel, actualName) {
  const { state, reference, actual, low, high } = pixel;
  const differences = actual.map((value, channel) => value - reference[channel]);
  const values = actual.map((value, channel) => {
    const isOutside = low && high && (value < low[channel] || value > high[channel]);
    return isOutside ? element("mark", {}, String(value)) : String(value);
  });
  const ranges = reference.map((_, channel) => {
    if (!low || !high) return "";
    return low[channel] === high[channel] ? `${low[channel]}` : `${low[channel]}–${high[channel]}`;
  });
  // A range is widened only until it holds the pixel, so an accepted one may be wider still.
  const allowed = state === "accepted" ? "Allowed, at least" : "Allowed";
  const verdict = {
    equal: badge("identical", "equal"),
    accepted: badge("pass", "within the tolerance"),
    significant: badge("fail", "outside the tolerance"),
  }[state];
  const isHidden = state !== "equal" && differences.every((difference) => difference === 0);
  const rows = [
    ["Reference", ...reference.map(String)],
    [actualName, ...values],
    ["Difference", ...differences.map(signed)],
    [low ? allowed : "", ...ranges],
  ];
  return [
    element("h3", {}, `Pixel ${point.x},${point.y} `, verdict),
    table("numbers", ["", "R", "G", "B", "A"], rows),
    element("p", { class: "muted" }, isHidden && "These 8-bit values do not show the difference."),
  ];
}
