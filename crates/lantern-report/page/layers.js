import { loadImage } from "./files.js";
import { paintMap, paintPicture } from "./paint.js";
import { Values } from "./values.js";

/** @import { Exhibit, Layer, Look, Point, Scale } from "./types.ts" */

/**
 * The pictures of one exhibit. They are painted from their exact values, so that exposure loses
 * nothing. A PNG file stands in where there are no values.
 */
export class Layers {
  /** @type {Values | undefined} */
  values;
  /** @type {Values | undefined} */
  baseline;
  /** @type {Values | undefined} */
  phone;
  /** @type {Map<Layer, HTMLImageElement | undefined>} */
  files = new Map();
  /** @type {Map<Layer, { look: Look, canvas: HTMLCanvasElement }>} */
  painted = new Map();

  /**
   * @param {Exhibit} exhibit
   * @param {Scale} scale
   */
  constructor(exhibit, scale) {
    this.exhibit = exhibit;
    this.scale = scale;
    const { reference, actual, heat_map, class_map, baseline, phone } = exhibit.pictures;
    const others = { baseline: baseline?.actual, phone: phone?.actual };
    this.paths = { ...others, reference, actual, heat_map, class_map };
    this.names = {
      baseline: "Baseline",
      reference: "Reference",
      phone: "On a phone",
      actual: exhibit.actualName,
      heat_map: "Heat map",
      class_map: "Ranges",
    };
  }

  async load() {
    const { pictures } = this.exhibit;
    const sets = [pictures, pictures.baseline, pictures.phone];
    [this.values, this.baseline, this.phone] = await Promise.all(
      sets.map((set) => Values.load(set?.values, this.scale)),
    );
    const layers = /** @type {Layer[]} */ (Object.keys(this.paths));
    const unpainted = layers.filter((layer) => this.has(layer) && !this.valuesOf(layer));
    await Promise.all(
      unpainted.map(async (layer) => this.files.set(layer, await loadImage(this.paths[layer]))),
    );
  }

  /** @param {Layer} layer */
  has(layer) {
    return this.paths[layer] !== undefined;
  }

  /** @param {Layer} layer */
  valuesOf(layer) {
    return layer === "baseline" || layer === "phone" ? this[layer] : this.values;
  }

  get isIncomplete() {
    const lacksValues = this.exhibit.pictures.values !== undefined && !this.values;
    return lacksValues || [...this.files.values()].includes(undefined);
  }

  /** What holds both the reference and the actual picture. */
  get size() {
    const sides = [this.values, this.files.get("reference"), this.files.get("actual")];
    return {
      width: Math.max(...sides.map((side) => side?.width ?? 1)),
      height: Math.max(...sides.map((side) => side?.height ?? 1)),
    };
  }

  /**
   * What a pixel was in the baseline, if that had the same kind of picture.
   * @param {Point} point
   */
  baselineAt(point) {
    const { baseline, values } = this;
    const traits = /** @type {const} */ (["width", "height", "encoding", "channels"]);
    const isAlike = traits.every((trait) => baseline?.[trait] === values?.[trait]);
    return isAlike ? baseline?.at(point).actual : undefined;
  }

  /**
   * @param {Layer} layer
   * @param {Look} look
   */
  image(layer, look) {
    const values = this.valuesOf(layer);
    if (!values || !this.has(layer)) return this.files.get(layer);
    if (this.painted.get(layer)?.look !== look) {
      this.painted.set(layer, { look, canvas: this.paint(layer, values, look) });
    }
    return this.painted.get(layer)?.canvas;
  }

  /**
   * @param {Layer} layer
   * @param {Values} values
   * @param {Look} look
   */
  paint(layer, values, look) {
    const { equal, accepted, significant, masked, classes, unranged } = this.scale;
    if (layer === "heat_map") {
      // If the mean is at fault, so is every pixel that differs.
      const small = this.exhibit.failsOnAverage ? significant : accepted;
      const palette = [...equal, ...small, ...significant, masked];
      return paintMap(values, palette, (at) => values.colors[at]);
    }
    if (layer === "class_map") {
      return paintMap(values, [...classes, unranged], (at) => {
        if (values.unranged?.[at]) return classes.length;
        const bits = values.classes?.[at] ?? 0;
        return Math.max(bits & 3, (bits >> 2) & 3, (bits >> 4) & 3, bits >> 6);
      });
    }
    return paintPicture(values, layer === "reference" ? values.reference : values.actual, look);
  }
}
