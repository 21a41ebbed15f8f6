import { loadData } from "./files.js";
import { difference } from "./numbers.js";

/** @import { Class, PackedValues, Pixel, Point, Scale } from "./types.ts" */

/** @type {Class[]} in the order of their numbers, and of their colours in the scale */
export const CLASSES = ["untouched", "narrow", "wide", "undefined"];

/** The exact values of a picture's pixels. `src/pictures/values.rs` describes their layout. */
export class Values {
  /**
   * @param {string | undefined} path
   * @param {Scale} scale
   */
  static async load(path, scale) {
    /** @type {PackedValues | undefined} */
    const packed = await loadData(path);
    if (!packed) return undefined;
    const text = atob(packed.data);
    const deflated = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const stream = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Values(packed, new Uint8Array(await new Response(stream).arrayBuffer()), scale);
  }

  /**
   * @param {PackedValues} packed
   * @param {Uint8Array} bytes
   * @param {Scale} scale
   */
  constructor(packed, bytes, scale) {
    const { width, height, encoding = "bytes", channels = 4, classified, dense, rounded } = packed;
    const [area, pixelBytes] = [width * height, encoding === "bytes" ? 4 : 16];
    this.width = width;
    this.height = height;
    this.encoding = encoding;
    this.channels = channels;
    this.isRounded = rounded === true;
    /** How many significant digits of a value are worth showing. */
    this.digits = { bytes: 3, codes: 6, light: rounded ? 3 : 7 }[encoding];
    this.firstAccepted = scale.equal.length;
    this.firstSignificant = this.firstAccepted + scale.accepted.length;

    let position = 0;
    const take = (/** @type {number} */ length) => {
      position += length;
      return bytes.slice(position - length, position);
    };
    const reference = take(area * pixelBytes);
    const stride = width * pixelBytes;
    for (let at = stride; at < reference.length; at++) reference[at] += reference[at - stride];
    /** For each pixel, the number of its colour in the heat map. */
    this.colors = take(area);
    this.maskedColor = this.firstSignificant + scale.significant.length;
    /** The same, with what a mask leaves out counted as equal. */
    this.shades = this.colors.map((color) => (color === this.maskedColor ? 0 : color));
    /** For each pixel, two bits for each channel's class. */
    this.classes = classified ? take(area) : undefined;
    /** For each pixel, 1 if it has needed no range. */
    this.unranged = packed.sampled ? take(area) : undefined;

    const layers = Array.from({ length: packed.layers }, () => reference.slice());
    const withoutBounds = layers.slice(0, 1);
    for (let index = 0; index < area; index++) {
      if (!dense && this.shades[index] < this.firstAccepted) continue;
      for (const layer of this.unranged?.[index] ? withoutBounds : layers) {
        const end = (index + 1) * pixelBytes;
        for (let at = end - pixelBytes; at < end; at++) layer[at] += bytes[position++];
      }
    }
    const typed = (/** @type {Uint8Array} */ layer) =>
      encoding === "bytes" ? layer : new Float32Array(layer.buffer);
    this.reference = typed(reference);
    this.actual = typed(layers[0]);
    this.bounds = layers.slice(1).map(typed);
  }

  /**
   * @param {Point} point
   * @returns {Pixel}
   */
  at({ x, y }) {
    const index = y * this.width + x;
    const unit = this.encoding === "codes" ? 255 : 1;
    const [reference, actual, low, high] = [this.reference, this.actual, ...this.bounds].map(
      (layer) => Array.from({ length: this.channels }, (_, at) => layer[4 * index + at] * unit),
    );
    const [bits, shade] = [this.classes?.[index], this.shades[index]];
    if (this.unranged?.[index]) {
      const judged = shade < this.firstAccepted ? "equal" : "accepted";
      const isLeftOut = this.colors[index] === this.maskedColor;
      return { state: isLeftOut ? "unjudged" : judged, reference, actual, isUnranged: true };
    }
    const classes =
      bits === undefined ? undefined : reference.map((_, at) => CLASSES[(bits >> (2 * at)) & 3]);
    if (shade >= this.firstAccepted) {
      const state = shade < this.firstSignificant ? "accepted" : "significant";
      return { state, reference, actual, low, high, classes };
    }
    const differs = !classes && actual.some((it, at) => difference(it, reference[at]) !== 0);
    const isLeftOut = differs || this.colors[index] === this.maskedColor;
    // Only a shader has a range for every pixel.
    return {
      state: isLeftOut ? "unjudged" : "equal",
      reference,
      actual,
      ...(classes && { low, high, classes }),
    };
  }

  /** The pixel that differs most: of those outside the tolerance, if there are any. */
  furthest() {
    const { shades, reference, actual } = this;
    const isAnyOutside = shades.some((shade) => shade >= this.firstSignificant);
    const least = isAnyOutside ? this.firstSignificant : this.firstAccepted;
    let [found, greatest] = [-1, -1];
    for (let index = 0; index < shades.length; index++) {
      if (shades[index] < least) continue;
      for (let at = 4 * index; at < 4 * index + 4; at++) {
        const size = Math.abs(difference(actual[at], reference[at]));
        if (!(size <= greatest)) [found, greatest] = [index, size];
        if (Number.isNaN(size)) return this.pointAt(index);
      }
    }
    return found < 0 ? undefined : this.pointAt(found);
  }

  /**
   * The next significant pixel in row order, going round at the end.
   * @param {Point} after
   */
  nextSignificant(after) {
    const area = this.shades.length;
    for (let step = 1; step <= area; step++) {
      const index = (after.y * this.width + after.x + step) % area;
      if (this.shades[index] >= this.firstSignificant) return this.pointAt(index);
    }
    return undefined;
  }

  /** @param {number} index */
  pointAt(index) {
    return { x: index % this.width, y: Math.floor(index / this.width) };
  }
}
