import { histogram, legend } from "./charts.js";
import { badge, button, definitions, element, section, table } from "./dom.js";
import { wordsOf } from "./grid.js";

/** @import { Line, Result, Run } from "./types.ts" */
/** @import { Viewer } from "./viewer.js" */

/** The facts that have a figure, a chart or a table of their own here. */
const SHOWN_ELSEWHERE = ["difference", "histogram", "negatives"];

/**
 * All that is known about one result, most telling first.
 * @param {Run} run
 * @param {Result} result
 * @param {Viewer} viewer
 */
export function describe(run, result, viewer) {
  const { findings, pictures, metrics, commands } = result;
  const plot = result.sweep?.plot;
  const adapter = run.adapters.find(({ id }) => id === result.adapter);
  const facts = result.facts.filter(({ label }) => !SHOWN_ELSEWHERE.includes(label));
  if (adapter) {
    const text = [adapter.name, adapter.backend, adapter.driver].filter(Boolean).join(", ");
    facts.push({ label: "adapter", text });
  }
  return element(
    "article",
    { "data-outcome": result.outcome },
    element(
      "header",
      {},
      element("h2", {}, result.case),
      element("span", { class: "muted" }, result.adapter),
      ...wordsOf(result).map((word) => badge(word)),
    ),
    findings.length > 0 && element("dl", { class: "lines findings" }, ...definitions(findings)),
    element("dl", { class: "figures" }, ...result.figures.map(figure)),
    pictures && viewer.root,
    element(
      "div",
      { class: "cards" },
      pictures?.values && viewer.inspector,
      pictures?.heat_map && legend(run.scale),
      metrics && histogram(metrics.histogram),
    ),
    plot && section("Sweep", element("img", { src: plot, alt: "Both lobes", class: "plot" })),
    commands.length > 0 && section("Commands", ...commands.map(command)),
    element(
      "div",
      { class: "cards wide" },
      facts.length > 0 &&
        section("Details", element("dl", { class: "lines" }, ...definitions(facts))),
      negatives(result),
    ),
  );
}

/** @param {Result["figures"][number]} figure */
function figure({ label, now, before }) {
  const was = before !== null && before !== now && element("small", {}, `was ${before}`);
  return element("div", {}, element("dt", {}, label), element("dd", {}, now, " ", was));
}

/** @param {Line} line */
function command({ label, text }) {
  const code = element("code", {}, text);
  const copy = button("Copy", async () => {
    // Where the clipboard is out of reach, the text is at least selected.
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard?.writeText(text).catch(() => {});
  });
  return element("p", { class: "command" }, element("span", { class: "muted" }, label), code, copy);
}

/** @param {Result} result */
function negatives({ negatives, unseen }) {
  const rows = negatives
    .toSorted((a, b) => Number(a.rejected) - Number(b.rejected))
    .map(({ fault, detail, rejected, mae, psnr }) => [
      detail ? `${fault} (${detail})` : fault,
      rejected ? badge("pass", "rejected") : badge("fail", "not rejected"),
      mae.toPrecision(3),
      psnr?.toFixed(1) ?? "∞",
    ]);
  const blind = [
    { label: "too faint", text: unseen.faint.join(", ") },
    { label: "no effect", text: unseen.unchanged.join(", ") },
  ].filter(({ text }) => text);
  if (rows.length + blind.length === 0) return undefined;
  const list = element("dl", { class: "lines" }, ...definitions(blind));
  return section(
    "Negative cases",
    rows.length > 0 && table("numbers", ["Fault drawn on purpose", "", "MAE", "PSNR"], rows),
    blind.length > 0 &&
      element("details", {}, element("summary", {}, "Faults that this case cannot see"), list),
  );
}
