import { linkTo } from "./address.js";
import { histogram } from "./charts.js";
import { badge, button, definitionList, element, prose, section, table } from "./dom.js";
import { outcomeOf } from "./grid.js";
import { OutputView } from "./outputs.js";
import { SourceView } from "./source.js";
import { heading, splitFindings, verdict } from "./summary.js";

/** @import { Address } from "./address.js" */
/** @import { Result, Run } from "./types.ts" */
/** @import { Viewer } from "./viewer.js" */

/** The facts that have a figure, a chart or a table of their own here. */
const SHOWN_ELSEWHERE = ["difference", "histogram", "negatives"];

/**
 * All that is known about one result. The first screen says what failed, why, and how to repeat
 * it, and fills up with the best evidence: the source for a hazard, and else the pictures.
 * @param {Run} run
 * @param {Result} result
 * @param {Viewer} viewer
 * @param {HTMLElement | undefined} steps the strip of its chain
 */
export function describe(run, result, viewer, steps) {
  const source = new SourceView(result);
  const { tabs, display, worst } = new OutputView(run, result, viewer);
  const plot = result.sweep?.plot;
  const sweep =
    plot && section("Sweep", element("img", { src: plot, alt: "Both lobes", class: "plot" }));
  const hasHazard = result.marks.some(({ tone }) => tone === "error" || tone === "warning");
  const isSourceFirst = hasHazard && !result.values?.outside;
  const [first, second] = isSourceFirst
    ? [[source.root], [tabs, display, worst]]
    : [
        [tabs, display],
        [worst, source.root],
      ];
  const { gist, particulars } = splitFindings(result);
  const why = verdict(result, gist, (mark) => source.reveal(mark));
  return element(
    "article",
    { "data-outcome": outcomeOf(result) },
    element("div", { class: "first-screen" }, steps, heading(result), why, ...first),
    particulars.length > 0 &&
      element("section", { class: "particulars" }, definitionList(particulars)),
    ...second,
    sweep,
    element(
      "div",
      { class: "cards" },
      result.judged.length > 0 && section("What was judged", definitionList(result.judged)),
      assumptions(result, source),
      details(run, result),
      result.metrics && histogram(result.metrics.histogram),
      negatives(result),
    ),
  );
}

/**
 * Stands in for a result that a link names and this report lacks.
 * @param {Run} run
 * @param {Address} address
 */
export function describeAbsence(run, { case: name, adapter }) {
  const others = run.results.filter((result) => result.case === name);
  const links = others.map((it) =>
    element("li", {}, element("a", { href: linkTo(it) }, it.adapter)),
  );
  const wanted = adapter ? `${name} on ${adapter}` : name;
  return element(
    "article",
    { class: "absent" },
    element("h2", {}, name ? "No such result" : "No results"),
    element("p", {}, name && `The link leads to ${wanted}, which is not in this report.`),
    links.length > 0 && element("p", {}, "That case has results on:"),
    element("ul", {}, ...links),
  );
}

/**
 * @param {Run} run
 * @param {Result} result
 */
function details(run, result) {
  const adapter = run.adapters.find(({ id }) => id === result.adapter);
  const facts = result.facts.filter(({ label }) => !SHOWN_ELSEWHERE.includes(label));
  if (adapter) {
    const text = [adapter.name, adapter.backend, adapter.driver].filter(Boolean).join(", ");
    facts.push({ label: "adapter", text });
  }
  return facts.length > 0 && section("Details", definitionList(facts));
}

/**
 * @param {Result} result
 * @param {SourceView} source
 */
function assumptions({ marks }, source) {
  const rows = marks
    .filter(({ tone }) => tone === "assumption")
    .map((mark) => {
      const place = button(mark.place, () => source.reveal(mark), { class: "link" });
      return element("li", {}, place, " ", ...prose(mark.title));
    });
  const list = element("ul", { class: "assumptions" }, ...rows);
  return rows.length > 0 && section("What it assumes", list);
}

/** @param {Result} result */
function negatives({ negatives, unseen }) {
  const rows = negatives
    .toSorted((a, b) => Number(a.rejected) - Number(b.rejected))
    .map(({ fault, detail, rejected, mae, psnr, window: part }) => [
      element(
        "span",
        {},
        ...prose(detail ? `${fault} (${detail})` : fault),
        part && `, in ${part[2]}×${part[3]} pixels from ${part[0]},${part[1]}`,
      ),
      rejected ? badge("pass", "rejected") : badge("fail", "not rejected"),
      mae.toPrecision(3),
      psnr?.toFixed(1) ?? "∞",
    ]);
  const blind = [
    { label: "too faint", text: unseen.faint.join(", ") },
    { label: "no effect", text: unseen.unchanged.join(", ") },
  ].filter(({ text }) => text);
  if (rows.length + blind.length === 0) return undefined;
  const list = definitionList(blind);
  return section(
    "Negative cases",
    rows.length > 0 && table("numbers", ["Fault drawn on purpose", "", "MAE", "PSNR"], rows),
    blind.length > 0 &&
      element("details", {}, element("summary", {}, "Faults that this case cannot see"), list),
  );
}
