import { Framing } from "./camera.js";
import { classLegend, heatLegend } from "./charts.js";
import { element } from "./dom.js";
import { FILES_LOST } from "./files.js";
import { addArrowKeys, addGestures } from "./gestures.js";
import { inspect } from "./inspector.js";
import { Layers } from "./layers.js";
import { clamp } from "./numbers.js";
import { NUMBER_ZOOM, Pane } from "./pane.js";
import { MAX_STOPS, Toolbar } from "./toolbar.js";

/** @import { Mode } from "./toolbar.js" */
/** @import { Exhibit, Layer, Look, Point, Scale } from "./types.ts" */

/** Slow enough to stay under the three flashes a second that WCAG allows. */
const FLICKER_MS = 500;

/** A result's pictures, with their controls and the values of one pixel. */
export class Viewer {
  /** @type {Mode} */
  mode = "sides";
  /** @type {Look} */
  look = { exposure: 0, channels: "rgba" };
  wipe = 0.5;
  isAgainstBaseline = false;
  isFlipped = false;
  flickerTimer = 0;
  framing = new Framing();
  pinned = { x: 0, y: 0 };
  /** @type {Point | undefined} */
  hovered;
  /** @type {Point | undefined} */
  worst;
  /** @type {Layers | undefined} */
  layers;
  /** @type {Layers | undefined} what was asked for last, and may still be loading */
  wanted;
  /** @type {Layer} the map that stands beside the pictures */
  map = "heat_map";

  panes = Array.from({ length: 4 }, () => new Pane());
  stage = element("div", {
    class: "stage",
    tabindex: 0,
    role: "application",
    "aria-label": "Pictures. The arrow keys choose a pixel.",
  });
  slider = element("input", { type: "range", id: "wipe", "aria-label": "Wipe" });
  inspector = element("section", { id: "inspector", "aria-live": "polite" });
  legend = element("section", { id: "legend" });
  notice = element("p", { class: "muted" });
  toolbar = new Toolbar(this);
  root = element(
    "div",
    { class: "viewer" },
    this.toolbar.root,
    this.notice,
    this.stage,
    this.slider,
    element("div", { class: "readout" }, this.inspector, this.legend),
  );

  /** @param {Scale} scale */
  constructor(scale) {
    this.scale = scale;
    this.stage.append(...this.panes.map((pane) => pane.root));
    for (const pane of this.panes) addGestures(this, pane);
    addArrowKeys(this);
    this.slider.addEventListener("input", () => this.setWipe(this.slider.valueAsNumber / 100));
    new ResizeObserver(() => this.draw()).observe(this.stage);
  }

  /**
   * Loads some pictures. For the same case on another adapter, the view stays where it is.
   * @param {Exhibit} exhibit
   */
  async show(exhibit) {
    const layers = new Layers(exhibit, this.scale);
    this.wanted = layers;
    this.root.ariaBusy = "true";
    await layers.load();
    if (this.wanted !== layers) return;

    const { values, size } = layers;
    const before = this.layers;
    const isSameView =
      before?.paths.reference === layers.paths.reference &&
      before?.size.width === size.width &&
      before?.size.height === size.height;
    this.layers = layers;
    this.worst = exhibit.worst ?? values?.furthest();
    const isAnyOutside = values?.nextSignificant({ x: 0, y: 0 }) !== undefined;
    this.map = layers.has("class_map") && !isAnyOutside ? "class_map" : "heat_map";
    this.notice.textContent = layers.isIncomplete ? FILES_LOST : "";
    this.framing.picture = size;
    if (!isSameView) {
      // A shader's alpha is often not coverage, and would hide its colours.
      this.look = { exposure: 0, channels: values?.classes ? "rgb" : "rgba" };
      this.framing.fit();
    }
    if (!this.framing.chosen) this.pinned = this.framing.pixelAt(this.worst ?? this.framing.camera);
    this.root.ariaBusy = "false";
    this.hover(undefined);
    this.setMode(this.offers(this.mode) ? this.mode : "sides");
  }

  /** @param {Mode} mode */
  offers(mode) {
    return mode === "heat_map" || mode === "class_map" ? this.layers?.has(mode) === true : true;
  }

  /**
   * @param {Layers} layers
   * @returns {Layer[][]} the layers of each pane in use
   */
  layout(layers) {
    const { mode } = this;
    const other = this.isAgainstBaseline && layers.has("baseline") ? "baseline" : "reference";
    if (mode === "wipe") return [[other, "actual"]];
    if (mode === "flicker") return [[this.isFlipped ? "actual" : other]];
    if (mode !== "sides") return [[mode]];
    const ifPresent = (/** @type {Layer} */ layer) => (layers.has(layer) ? [[layer]] : []);
    /** @type {Layer[][]} */
    const pictures = [["reference"], ...ifPresent("phone"), ...ifPresent("baseline"), ["actual"]];
    return [...pictures, ...ifPresent(this.map)].slice(0, this.panes.length);
  }

  draw() {
    const { layers, look } = this;
    if (!layers) return;
    const layout = this.layout(layers);
    for (const [index, pane] of this.panes.entries()) pane.root.hidden = index >= layout.length;
    this.stage.dataset.panes = String(layout.length);
    this.slider.hidden = this.mode !== "wipe";
    this.slider.valueAsNumber = this.wipe * 100;
    const { clientWidth: width, clientHeight: height } = this.panes[0].canvas;
    if (width === 0) return;

    this.framing.pane = { width, height };
    const scene = {
      layers,
      look,
      camera: this.framing.camera,
      cursor: this.hovered ?? this.pinned,
    };
    for (const [index, shown] of layout.entries()) this.panes[index].draw(scene, shown, this.wipe);
    this.toolbar.update();
  }

  /** @param {Mode} mode */
  setMode(mode) {
    if (!this.layers || !this.offers(mode)) return;
    this.mode = mode;
    clearInterval(this.flickerTimer);
    if (mode === "flicker") this.flickerTimer = window.setInterval(() => this.flip(), FLICKER_MS);
    const map = mode === "heat_map" || mode === "class_map" ? mode : this.map;
    const legend =
      map === "class_map"
        ? classLegend(this.scale, this.layers.values?.unranged !== undefined)
        : heatLegend(this.scale, this.layers.exhibit.failsOnAverage);
    this.legend.replaceChildren(...(this.layers.has(map) ? legend : []));
    this.draw();
  }

  /** @param {Partial<Look>} change */
  setLook(change) {
    const { exposure, channels } = { ...this.look, ...change };
    this.look = { exposure: clamp(exposure, -MAX_STOPS, MAX_STOPS), channels };
    this.draw();
  }

  toggleBaseline() {
    this.isAgainstBaseline = !this.isAgainstBaseline;
    this.setMode(this.mode === "flicker" ? "flicker" : "wipe");
  }

  flip() {
    this.isFlipped = !this.isFlipped;
    this.draw();
  }

  flipByHand() {
    this.setMode("flicker");
    clearInterval(this.flickerTimer);
    this.flip();
  }

  /** @param {number} wipe */
  setWipe(wipe) {
    this.wipe = clamp(wipe, 0, 1);
    this.setMode("wipe");
  }

  fit() {
    this.framing.fit();
    this.draw();
  }

  /**
   * @param {number} direction
   * @param {Point} anchor
   */
  zoom(direction, anchor = { x: this.pinned.x + 0.5, y: this.pinned.y + 0.5 }) {
    this.framing.zoom(direction, anchor);
    this.draw();
  }

  /**
   * Comes close enough to a pixel to read its numbers.
   * @param {Point | undefined} pixel
   */
  goTo(pixel) {
    if (!pixel || !this.root.isConnected) return;
    const zoom = Math.max(this.framing.camera.zoom, NUMBER_ZOOM);
    this.framing.moveTo({ x: pixel.x + 0.5, y: pixel.y + 0.5, zoom });
    this.pin(this.framing.pixelAt(pixel));
    this.stage.focus({ preventScroll: true });
    this.root.scrollIntoView({ block: "nearest" });
  }

  /** @param {Point} pixel */
  pin(pixel) {
    this.pinned = pixel;
    this.framing.reveal(pixel);
    this.hover(undefined);
  }

  /** @param {Point | undefined} pixel */
  hover(pixel) {
    if (!this.layers) return;
    this.hovered = pixel;
    this.inspector.replaceChildren(...inspect(this.layers, pixel ?? this.pinned));
    this.draw();
  }
}
