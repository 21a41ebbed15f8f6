import { isRevisited, readAddress, writeAddress } from "./address.js";
import { firstToLookAt } from "./chains.js";
import { badge, byId, definitions, isForBrowser } from "./dom.js";
import { Grid } from "./grid.js";
import { describe, describeAbsence } from "./result.js";
import { Strip } from "./strip.js";
import { addThemeSwitch } from "./theme.js";
import { Viewer } from "./viewer.js";

/** @import { Result, Run } from "./types.ts" */

const WIPE_STEP = 0.05;

/** @type {Run} */
const run = JSON.parse(byId("run").textContent);
const viewer = new Viewer(run.scale);
const grid = new Grid(run, { onChoose: go, onFilter: noteFilter });
const strip = new Strip(run, go);

/** A key that is held down makes one entry in the history, and not dozens. */
let isKeyHeld = false;

/** @param {Result} result */
function go(result) {
  showList(false);
  if (result === grid.selected) return;
  writeAddress({ ...result, ...grid.filter }, isKeyHeld ? "replace" : "push");
  present(result);
}

function noteFilter() {
  writeAddress({ ...readAddress(), ...grid.filter }, "replace");
}

/** Shows what the address names, or the most urgent result if it names none. */
function followAddress() {
  const address = readAddress();
  const isNamed = (/** @type {Result} */ result) =>
    result.case === address.case && (!address.adapter || result.adapter === address.adapter);
  const unfiltered = grid.shown.length > 0 ? grid.shown : run.results;
  const candidates = address.case ? run.results.filter(isNamed) : unfiltered;
  const result = firstToLookAt(candidates);
  writeAddress({ ...address, ...result, ...grid.filter }, "replace");
  showList(false);
  present(result);
}

/** @param {Result | undefined} result */
function present(result) {
  const [main, hadFocus] = [byId("result"), document.activeElement === viewer.stage];
  grid.mark(result);
  strip.show(result, (steps) =>
    main.replaceChildren(
      result ? describe(run, result, viewer, steps) : describeAbsence(run, readAddress()),
    ),
  );
  if (hadFocus) viewer.stage.focus({ preventScroll: true });
  main.scrollTo(0, 0);
  window.scrollTo(0, 0);
}

/**
 * A narrow window has room for the list or for a result, but not for both.
 * @param {boolean} isShown
 */
function showList(isShown) {
  byId("list-button").ariaExpanded = String(isShown);
}

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => {
    showList(true);
    grid.input.focus();
    grid.input.select();
  },
  "?": () => byId("keys").togglePopover(),
  j: () => grid.step(1),
  k: () => grid.step(-1),
  1: () => viewer.setMode("sides"),
  2: () => viewer.setMode("wipe"),
  3: () => viewer.setMode("flicker"),
  4: () => viewer.setMode("heat_map"),
  5: () => viewer.setMode("class_map"),
  b: () => viewer.toggleBaseline(),
  "[": () => viewer.setWipe(viewer.wipe - WIPE_STEP),
  "]": () => viewer.setWipe(viewer.wipe + WIPE_STEP),
  f: () => viewer.flipByHand(),
  "+": () => viewer.zoom(1),
  "=": () => viewer.zoom(1),
  "-": () => viewer.zoom(-1),
  0: () => viewer.fit(),
  e: () => viewer.setLook({ exposure: viewer.look.exposure + 1 }),
  E: () => viewer.setLook({ exposure: viewer.look.exposure - 1 }),
  w: () => viewer.goTo(viewer.worst),
  n: () => viewer.goTo(viewer.layers?.values?.nextSignificant(viewer.pinned)),
};

/** @param {Event} event */
function noteHeldKey(event) {
  isKeyHeld = event instanceof KeyboardEvent && event.repeat;
}

for (const type of ["keydown", "keyup", "click"]) addEventListener(type, noteHeldKey, true);
addEventListener("keydown", (event) => {
  const shortcut = SHORTCUTS[event.key];
  if (!shortcut || event.target === grid.input || isForBrowser(event)) return;
  event.preventDefault();
  shortcut();
});
addEventListener("popstate", () => {
  // Back changes the result and leaves the filter alone. A link may bring a filter of its own.
  const { filter, only } = readAddress();
  if (!isRevisited() && (filter || only)) grid.filter = { filter, only };
  followAddress();
});
byId("list-button").addEventListener("click", () => {
  showList(byId("list-button").ariaExpanded !== "true");
});
addThemeSwitch(byId("theme"));

const { errors = [], others = [] } = Object.groupBy(run.overview, ({ label }) =>
  label === "error" ? "errors" : "others",
);
byId("headline").replaceChildren(badge(run.passed ? "pass" : "fail", run.headline));
byId("errors").append(...definitions(errors));
byId("overview").append(...definitions(others));
history.scrollRestoration = "manual";
grid.filter = readAddress();
followAddress();
