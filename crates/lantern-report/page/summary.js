import { isMissing } from "./chains.js";
import { badge, button, definitions, element, prose } from "./dom.js";

/** @import { Figure, Line, Mark, Result } from "./types.ts" */

/** The source has them all. */
const MAX_HAZARDS = 3;
const COPIED_MS = 2000;
/** The findings that wait until after a failed picture, which says more than they do. */
const PARTICULARS = ["worst input", "worst pixel", "baseline"];

/**
 * What was judged and how it fared.
 * @param {Result} result
 */
export function heading(result) {
  const figures = result.figures.map((it) => figure(it, result.fails_on_average));
  const step = !isMissing(result) && result.step;
  return element(
    "header",
    {},
    element(
      "div",
      { class: "title" },
      element("h2", {}, result.case),
      ...result.tags.map((tag) => badge(tag)),
      step && element("span", { class: "muted step" }, `step ${step.index + 1} of ${step.count}`),
      element("span", { class: "muted adapter" }, result.adapter),
    ),
    element("dl", { class: "figures" }, ...figures),
  );
}

/**
 * @param {Figure} figure
 * @param {boolean} failsOnAverage
 */
function figure({ label, now, before }, failsOnAverage) {
  const was = before !== null && before !== now && element("small", {}, ` was ${before}`);
  const isAtFault = failsOnAverage ? label === "MAE" : label === "outside" && now !== "0";
  const value = isAtFault ? element("mark", {}, now) : now;
  return element("div", {}, element("dt", {}, label), element("dd", {}, value, was));
}

/**
 * The findings for the first screen, and those for further down. The very first line always stays.
 * @param {Result} result
 */
export function splitFindings({ findings, worst }) {
  const isParticular = (/** @type {Line} */ { label }) => !!worst && PARTICULARS.includes(label);
  const gist = findings.filter((line) => !isParticular(line));
  const particulars = findings.filter(isParticular);
  if (findings.length === 0 || !isParticular(findings[0])) return { gist, particulars };
  const [{ label, text }, ...others] = particulars;
  const [first, ...rest] = text.split("\n");
  return {
    gist: [{ label, text: first }, ...gist],
    particulars: [...rest.map((text) => ({ label, text })), ...others],
  };
}

/**
 * Why it failed, and the commands to try next.
 * @param {Result} result
 * @param {Line[]} findings
 * @param {(mark: Mark) => void} reveal shows a mark in the source
 */
export function verdict({ marks, commands }, findings, reveal) {
  const hazards = marks.filter((mark) => mark.hazard !== null);
  const rows = hazards.slice(0, MAX_HAZARDS).map((mark) => {
    const place = button(mark.place, () => reveal(mark), { class: "link" });
    return element("dd", { "data-label": "hazard" }, place, " ", ...prose(mark.title));
  });
  if (hazards.length > MAX_HAZARDS) {
    const text = `and ${hazards.length - MAX_HAZARDS} more`;
    rows.push(
      element(
        "dd",
        {},
        button(text, () => reveal(hazards[MAX_HAZARDS]), { class: "link" }),
      ),
    );
  }
  const hazardLines = rows.length > 0 ? [element("dt", {}, "hazard"), ...rows] : [];
  const isByHazard = hazards[0]?.tone === "error";
  // A hazard that does not fail comes after what does, but before the warnings.
  const { early = [], late = [] } = Object.groupBy(findings, ({ label }) =>
    isByHazard || label === "warning" ? "late" : "early",
  );
  const parts = [definitions(early), hazardLines, definitions(late)];
  return element(
    "section",
    { class: "verdict" },
    ...(parts.flat().length > 0
      ? [element("dl", { class: "lines findings" }, ...parts.flat())]
      : []),
    ...(commands.length > 0
      ? [element("dl", { class: "lines commands" }, ...commands.flatMap(command))]
      : []),
  );
}

/** @param {Line} line */
function command({ label, text }) {
  // Left alone, a browser would break a flag at its hyphens.
  const words = text.split(" ").flatMap((word) => [" ", element("span", { class: "word" }, word)]);
  const code = element("code", {}, ...words.slice(1));
  const onClick = async () => {
    try {
      await navigator.clipboard.writeText(text);
      copy.textContent = "Copied";
    } catch {
      // Where the clipboard is out of reach, the reader can do the rest.
      getSelection()?.selectAllChildren(code);
      copy.textContent = "Selected";
    }
    setTimeout(() => copy.replaceChildren("Copy"), COPIED_MS);
  };
  const copy = button("Copy", onClick, { "aria-live": "polite" });
  return [element("dt", {}, label), element("dd", {}, code, copy)];
}
