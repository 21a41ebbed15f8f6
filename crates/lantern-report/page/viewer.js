import { Framing } from "./camera.js";
import { button, clamp, element } from "./dom.js";
import { addArrowKeys, addGestures } from "./gestures.js";
import { inspect } from "./inspector.js";
import { NUMBER_ZOOM, Pane } from "./pane.js";
import { Values } from "./values.js";

/** @import { Layer, Pictures, Point, Result, Run } from "./types.ts" */

const MODES = { sides: "Side by side", wipe: "Wipe", flicker: "Flicker", heat: "Heat map" };
/** @typedef {keyof typeof MODES} Mode */

/** Slow enough to stay under the three flashes a second that WCAG allows. */
const FLICKER_MS = 500;

/** A result's pictures, with their controls and the values of one pixel. */
export class Viewer {
  /** @type {Mode} */
  mode = "sides";
  wipe = 0.5;
  isFlipped = false;
  flickerTimer = 0;
  framing = new Framing();
  pinned = { x: 0, y: 0 };
  /** @type {Point | undefined} */
  hovered;
  /** @type {Point | undefined} */
  worst;
  /** @type {Pictures | undefined} */
  pictures;
  /** @type {Partial<Record<Layer, HTMLImageElement>>} */
  images = {};
  /** @type {Values | undefined} */
  values;
  names = { reference: "Reference", actual: "", heat_map: "Heat map" };

  panes = [new Pane(), new Pane(), new Pane()];
  stage = element("div", {
    class: "stage",
    tabindex: 0,
    role: "application",
    "aria-label": "Pictures. The arrow keys choose a pixel.",
  });
  slider = element("input", { type: "range", id: "wipe", "aria-label": "Wipe" });
  zoomLabel = element("output", { id: "zoom" });
  inspector = element("section", { id: "inspector", "aria-live": "polite" });
  notice = element("p", { class: "muted" });
  worstButton = button("Worst pixel", () => this.goTo(this.worst));
  modeButtons = Object.entries(MODES).map(([mode, label]) =>
    button(label, () => this.setMode(/** @type {Mode} */ (mode)), { "data-mode": mode }),
  );

  /** @param {Run} run */
  constructor(run) {
    this.run = run;
    const zoomControls = [
      button("−", () => this.zoom(-1), { "aria-label": "Zoom out" }),
      this.zoomLabel,
      button("+", () => this.zoom(1), { "aria-label": "Zoom in" }),
      button("Fit", () => this.fit()),
    ];
    const groups = [this.modeButtons, zoomControls, [this.worstButton]];
    const toolbar = groups.map((group) => element("div", { class: "group" }, ...group));
    this.root = element("div", { class: "viewer" });
    this.root.append(element("div", { class: "toolbar" }, ...toolbar), this.stage);
    this.root.append(this.slider, this.notice);
    this.stage.append(...this.panes.map((pane) => pane.root));

    for (const pane of this.panes) addGestures(this, pane);
    addArrowKeys(this);
    this.slider.addEventListener("input", () => this.setWipe(this.slider.valueAsNumber / 100));
    new ResizeObserver(() => this.draw()).observe(this.stage);
  }

  /**
   * Loads a result's pictures. For the same case on another adapter, the view stays where it is.
   * @param {Result} result
   * @param {Pictures} pictures
   */
  async show(result, pictures) {
    const isSameView = this.pictures?.reference === pictures.reference && this.framing.chosen;
    this.pictures = pictures;
    this.root.ariaBusy = "true";
    const [reference, actual, heat_map, values] = await Promise.all([
      loadImage(pictures.reference),
      loadImage(pictures.actual),
      loadImage(pictures.heat_map),
      pictures.values ? Values.load(pictures.values, this.run.scale).catch(() => {}) : undefined,
    ]);
    if (this.pictures !== pictures) return;

    const isFromGpu = this.run.adapters.some((adapter) => adapter.id === result.adapter);
    this.names.actual = isFromGpu ? "GPU" : "Actual";
    this.images = { reference, actual, heat_map };
    this.values = values ?? undefined;
    this.worst = result.worst ?? this.values?.hottest;
    this.worstButton.disabled = !this.worst;
    const isLost = !reference || !actual || (pictures.values && !values);
    this.notice.textContent = isLost ? "Some files are gone: keep pictures/ beside this page." : "";
    const width = Math.max(reference?.width ?? 1, actual?.width ?? 1);
    const height = Math.max(reference?.height ?? 1, actual?.height ?? 1);
    this.framing.picture = { width, height };
    if (!isSameView) {
      this.framing.fit();
      this.pinned = this.framing.pixelAt(this.worst ?? this.framing.camera);
    }
    this.hover(undefined);
    this.root.ariaBusy = "false";
  }

  /** @returns {Layer[][]} the layers of each pane in use */
  layout() {
    /** @type {Layer[][]} */
    const heat = this.pictures?.heat_map ? [["heat_map"]] : [];
    if (this.mode === "wipe") return [["reference", "actual"]];
    if (this.mode === "flicker") return [[this.isFlipped ? "actual" : "reference"]];
    if (this.mode === "heat" && heat.length > 0) return heat;
    return [["reference"], ["actual"], ...heat];
  }

  draw() {
    const layout = this.layout();
    for (const [index, pane] of this.panes.entries()) pane.root.hidden = index >= layout.length;
    for (const it of this.modeButtons) it.ariaPressed = String(it.dataset.mode === this.mode);
    this.slider.hidden = this.mode !== "wipe";
    this.slider.valueAsNumber = this.wipe * 100;
    const { clientWidth: width, clientHeight: height } = this.panes[0].canvas;
    if (width === 0) return;

    this.framing.pane = { width, height };
    const { images, names, values } = this;
    const { camera } = this.framing;
    const scene = { images, names, values, camera, cursor: this.hovered ?? this.pinned };
    for (const [index, layers] of layout.entries())
      this.panes[index].draw(scene, layers, this.wipe);
    this.zoomLabel.textContent = `${Number(camera.zoom.toFixed(2))}×`;
  }

  /** @param {Mode} mode */
  setMode(mode) {
    this.mode = mode;
    clearInterval(this.flickerTimer);
    if (mode === "flicker") this.flickerTimer = setInterval(() => this.flip(), FLICKER_MS);
    this.draw();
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

  /** @param {Point | undefined} pixel */
  goTo(pixel) {
    if (!pixel) return;
    const zoom = this.framing.chosen?.zoom ?? NUMBER_ZOOM;
    this.framing.moveTo({ x: pixel.x + 0.5, y: pixel.y + 0.5, zoom });
    this.pin(this.framing.pixelAt(pixel));
    this.stage.focus();
  }

  /** @param {Point} pixel */
  pin(pixel) {
    this.pinned = pixel;
    this.framing.reveal(pixel);
    this.hover(undefined);
  }

  /** @param {Point | undefined} pixel */
  hover(pixel) {
    this.hovered = pixel;
    const point = pixel ?? this.pinned;
    const parts = this.values ? inspect(point, this.values.at(point), this.names.actual) : [];
    this.inspector.replaceChildren(...parts);
    this.draw();
  }
}

/**
 * @param {string | undefined} path
 * @returns {Promise<HTMLImageElement | undefined>}
 */
function loadImage(path) {
  return new Promise((resolve) => {
    if (!path) return resolve(undefined);
    const image = element("img", { src: path });
    image.onload = () => resolve(image);
    image.onerror = () => resolve(undefined);
  });
}
