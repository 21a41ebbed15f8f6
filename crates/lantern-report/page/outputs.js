import { classLegend } from "./charts.js";
import { badge, button, element, section, table } from "./dom.js";
import { FILES_LOST, later, loadData } from "./files.js";
import { grouped, toNumber } from "./numbers.js";
import { allowedText, entryBadge, plot, scalarText } from "./plot.js";

/** @import { Counts, Entry, Output, Pictures, Point, Result, Run, Scalar } from "./types.ts" */
/** @import { Viewer } from "./viewer.js" */

/** What a result drew or wrote: a scene's pictures, or a shader's outputs, one at a time. */
export class OutputView {
  tabs = element("div", { class: "group tabs" });
  /** The pictures or the plot. */
  display = element("div", { class: "display" });
  /** The table of the worst values. */
  worst = element("div");

  /**
   * @param {Run} run
   * @param {Result} result
   * @param {Viewer} viewer
   */
  constructor(run, result, viewer) {
    this.run = run;
    this.result = result;
    this.viewer = viewer;
    this.actualName = run.adapters.some(({ id }) => id === result.adapter) ? "GPU" : "Actual";
    const { outputs = [], pictures } = result;
    if (outputs.length > 1) this.tabs.append(...outputs.map((output) => this.tab(output)));
    const first = ["outside", "undefined", "wide", "total"]
      .map((count) => outputs.find(({ values }) => values[/** @type {keyof Counts} */ (count)] > 0))
      .find(Boolean);
    if (outputs.length > 0) this.show(first ?? outputs[0]);
    else if (pictures) this.showPictures(pictures, result.worst ?? result.largest_difference);
  }

  /** @param {Output} output */
  tab(output) {
    const tab = button(output.name, () => this.show(output), { "data-output": output.name });
    const { values } = output;
    if (values.outside > 0) tab.append(" ", badge("fail", `${grouped(values.outside)} outside`));
    else if (values.undefined > 0) tab.append(" ", badge("undefined"));
    else if (values.wide > 0) tab.append(" ", badge("wide"));
    return tab;
  }

  /** @param {Output} output */
  show(output) {
    for (const tab of this.tabs.querySelectorAll("button")) {
      tab.ariaPressed = String(tab.dataset.output === output.name);
    }
    if (output.pictures) this.showPictures(output.pictures, pixelOf(output.worst[0]));
    else this.display.replaceChildren(...(output.plot ? [this.plotOf(output)] : []));
    this.worst.replaceChildren(...(output.worst.length > 0 ? [this.worstOf(output)] : []));
  }

  /**
   * @param {Pictures} pictures
   * @param {Point | undefined} worst
   */
  showPictures(pictures, worst) {
    const { result, viewer, actualName } = this;
    this.display.replaceChildren(viewer.root);
    viewer.show({ pictures, worst, actualName, failsOnAverage: result.fails_on_average });
  }

  /** @param {Output} output */
  plotOf(output) {
    const { scale } = this.run;
    /** @type {Promise<Entry[] | undefined>} */
    const entries = loadData(output.plot);
    const content = entries.then((loaded) => {
      if (!loaded) return [FILES_LOST];
      if (loaded.length === 0) return ["It is empty."];
      return [plot(loaded, scale), ...classLegend(scale, false)];
    });
    return section(output.name, later(content));
  }

  /** @param {Output} output */
  worstOf({ name, worst }) {
    const rows = worst.map(inLevels).map((entry) => {
      const pixel = pixelOf(entry);
      const goThere = () => this.viewer.goTo(pixel);
      const label = pixel ? button(entry.name, goThere, { class: "link" }) : entry.name;
      const actual = scalarText(entry.actual);
      return [
        element("span", {}, label, entry.inputs && element("small", {}, entry.inputs)),
        scalarText(entry.reference),
        entry.outside ? element("mark", {}, actual) : actual,
        allowedText(entry),
        entryBadge(entry),
      ];
    });
    const headings = ["", "Reference", this.actualName, "Allowed", ""];
    const title = `The worst values of ${name}${worst[0].unorm8 ? ", from 0 to 255" : ""}`;
    const entries = table("numbers entries", headings, rows);
    return section(title, element("div", { class: "scroller" }, entries));
  }
}

/**
 * An 8-bit picture's values as they are stored, which is how its pixels are shown.
 * @param {Entry} entry
 * @returns {Entry}
 */
function inLevels(entry) {
  if (!entry.unorm8) return entry;
  const level = (/** @type {Scalar} */ scalar) => Math.round(toNumber(scalar) * 25500) / 100;
  const [reference, low, high] = [entry.reference, entry.low, entry.high].map(level);
  return { ...entry, reference, low, high, actual: entry.actual && level(entry.actual) };
}

/** @param {Entry | undefined} entry */
function pixelOf(entry) {
  return entry?.pixel && { x: entry.pixel[0], y: entry.pixel[1] };
}
