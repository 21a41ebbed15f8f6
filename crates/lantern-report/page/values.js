/** @import { PackedValues, Pixel, Point, Run } from "./types.ts" */

/** The exact values of a result's pixels. `src/pictures/values.rs` describes their layout. */
export class Values {
  /**
   * @param {string} path
   * @param {Run["scale"]} scale
   */
  static async load(path, scale) {
    const script = /** @type {HTMLScriptElement & { values: PackedValues }} */ (
      document.createElement("script")
    );
    await new Promise((onload, onerror) => {
      document.head.append(Object.assign(script, { src: path, onload, onerror }));
    }).finally(() => script.remove());

    const text = atob(script.values.data);
    const packed = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
    return new Values(
      script.values,
      new Uint8Array(await new Response(stream).arrayBuffer()),
      scale,
    );
  }

  /**
   * @param {PackedValues} shape
   * @param {Uint8Array} bytes
   * @param {Run["scale"]} scale
   */
  constructor({ width, height, layers }, bytes, scale) {
    const area = width * height;
    this.width = width;
    this.layers = layers;
    this.firstAccepted = scale.equal.length;
    this.firstSignificant = this.firstAccepted + scale.accepted.length;
    this.reference = bytes.subarray(0, 4 * area);
    this.classes = bytes.subarray(4 * area, 5 * area);
    this.records = bytes.subarray(5 * area);
    for (let at = 4 * width; at < 4 * area; at++) bytes[at] += bytes[at - 4 * width];

    /** For each pixel, how many marked pixels come before it. */
    this.ranks = new Uint32Array(area);
    let [rank, hottest] = [0, 0];
    for (let index = 0; index < area; index++) {
      this.ranks[index] = rank;
      if (this.classes[index] >= this.firstAccepted) rank++;
      if (this.classes[index] > this.classes[hottest]) hottest = index;
    }
    /** A pixel of the heat map's hottest colour, if any differs. */
    this.hottest = rank > 0 ? this.pointAt(hottest) : undefined;
  }

  /**
   * @param {Point} point
   * @returns {Pixel}
   */
  at({ x, y }) {
    const index = y * this.width + x;
    const reference = [...this.reference.subarray(4 * index, 4 * index + 4)];
    const heat = this.classes[index];
    if (heat < this.firstAccepted) return { state: "equal", reference, actual: reference };
    const [actual, low, high] = Array.from({ length: this.layers }, (_, layer) => {
      const start = 4 * (this.ranks[index] * this.layers + layer);
      return reference.map((value, channel) => (value + this.records[start + channel]) % 256);
    });
    const state = heat < this.firstSignificant ? "accepted" : "significant";
    return { state, reference, actual, low, high };
  }

  /**
   * The next significant pixel in row order, going round at the end.
   * @param {Point} after
   */
  nextSignificant(after) {
    const area = this.classes.length;
    for (let step = 1; step <= area; step++) {
      const index = (after.y * this.width + after.x + step) % area;
      if (this.classes[index] >= this.firstSignificant) return this.pointAt(index);
    }
    return undefined;
  }

  /** @param {number} index */
  pointAt(index) {
    return { x: index % this.width, y: Math.floor(index / this.width) };
  }
}
