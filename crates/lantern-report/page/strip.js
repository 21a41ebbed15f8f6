import { resultLink } from "./address.js";
import { areSiblings, isMissing, slotsOf } from "./chains.js";
import { badge, element, isForBrowser } from "./dom.js";
import { outcomeOf } from "./grid.js";

/** @import { Slot } from "./chains.js" */
/** @import { Result, Run } from "./types.ts" */

/** The steps of a chain, as a row of tiles. It is kept from step to step, so that it stays put. */
export class Strip {
  list = element("ol");
  root = element("nav", { class: "steps", "aria-label": "Steps" }, this.list);
  /** @type {Map<Result, HTMLAnchorElement>} in order */
  links = new Map();
  /** @type {Result | undefined} */
  current;

  /**
   * @param {Run} run
   * @param {(result: Result) => void} onChoose
   */
  constructor(run, onChoose) {
    this.run = run;
    this.onChoose = onChoose;
    this.list.addEventListener("keydown", (event) => this.onArrow(event));
    new ResizeObserver(() => this.reveal()).observe(this.list);
  }

  /**
   * Marks a step. The strip is one stop for the Tab key: that one.
   * @param {Result | undefined} result
   * @param {(root: HTMLElement | undefined) => void} place puts the strip, if any, on the page
   */
  show(result, place) {
    // Both are lost when an element is moved.
    const [{ scrollLeft }, hadFocus] = [this.list, this.root.contains(document.activeElement)];
    const isNew = result?.step && !areSiblings(result, this.current);
    if (isNew) {
      this.links.clear();
      this.list.replaceChildren(...slotsOf(this.run, result).map((slot) => this.addTile(slot)));
    }
    this.current = result;
    place(result?.step && this.root);
    if (!result?.step) return;
    for (const [other, link] of this.links) {
      link.tabIndex = other === result ? 0 : -1;
      link.ariaCurrent = other === result ? "step" : null;
    }
    this.list.scrollLeft = scrollLeft;
    this.reveal(isNew);
    if (hadFocus) this.links.get(result)?.focus({ preventScroll: true });
  }

  /** Scrolls the strip, and never the page, until the current tile shows with its neighbours. */
  reveal(isCentred = false) {
    const link = this.current && this.links.get(this.current);
    if (!link) return;
    const { scrollLeft, clientWidth } = this.list;
    const margin = (isCentred ? clientWidth - link.offsetWidth : link.offsetWidth) / 2;
    const least = link.offsetLeft + link.offsetWidth + margin - clientWidth;
    this.list.scrollLeft = Math.min(Math.max(scrollLeft, least), link.offsetLeft - margin);
  }

  /** @param {Slot} slot */
  addTile({ index, name = `step ${index + 1}`, result }) {
    const tile = result ? resultLink(result, () => this.onChoose(result)) : element("span");
    if (result && tile instanceof HTMLAnchorElement) this.links.set(result, tile);
    tile.className = "tile";
    tile.title = name;
    tile.dataset.outcome = result ? outcomeOf(result) : "absent";
    // A missing step's number is the baseline's, and may now be another's.
    const number = !(result && isMissing(result)) && element("small", {}, `${index + 1} `);
    tile.append(
      result ? thumbnail(result) : plainThumbnail(["no result"]),
      element("span", { class: "caption" }, number, element("bdi", {}, name)),
      badge(result ? wordForTile(result) : "absent"),
    );
    return element("li", {}, tile);
  }

  /** @param {KeyboardEvent} event */
  onArrow(event) {
    const steps = [...this.links.keys()];
    const from = steps.findIndex((it) => this.links.get(it) === event.target);
    const to = { ArrowLeft: from - 1, ArrowRight: from + 1, Home: 0, End: steps.length - 1 }[
      event.key
    ];
    if (to === undefined || isForBrowser(event)) return;
    event.preventDefault();
    if (steps[to]) this.onChoose(steps[to]);
  }
}

/**
 * Its verdict, but a tile that fails the run must not say "pass".
 * @param {Result} result
 */
function wordForTile(result) {
  const [word] = result.tags;
  return outcomeOf(result) === "fail" && !["fail", "error"].includes(word) ? "regressed" : word;
}

/**
 * Its first picture, or else the names of what it wrote.
 * @param {Result} result
 */
function thumbnail({ pictures, outputs }) {
  const plain = plainThumbnail(outputs?.map(({ name }) => name) ?? ["no output"]);
  const src = pictures?.actual ?? pictures?.reference;
  if (!src) return plain;
  const image = element("img", { class: "thumbnail", loading: "lazy", alt: "", src });
  // Only a picture that is enlarged looks better with hard edges.
  image.onload = () => image.classList.toggle("tiny", image.naturalHeight < image.height);
  image.onerror = () => image.replaceWith(plain);
  return image;
}

const THUMBNAIL_LINES = 3;

/** @param {string[]} names */
function plainThumbnail(names) {
  const shown = names.length > THUMBNAIL_LINES ? names.slice(0, THUMBNAIL_LINES - 1) : names;
  const rest = names.length - shown.length;
  const lines = rest > 0 ? [...shown, `and ${rest} more`] : shown;
  const plain = element(
    "span",
    { class: "thumbnail plain" },
    ...lines.map((it) => element("span", {}, it)),
  );
  plain.title = names.join(", ");
  return plain;
}
