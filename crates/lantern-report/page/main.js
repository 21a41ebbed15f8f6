import { badge, byId, definitions, element } from "./dom.js";
import { Grid } from "./grid.js";
import { describe } from "./result.js";
import { Viewer } from "./viewer.js";

/** @import { Result, Run } from "./types.ts" */

const WIPE_STEP = 0.05;

/** @type {Run} */
const run = JSON.parse(byId("run").textContent);
const viewer = new Viewer(run);
const grid = new Grid(run, (result) => {
  const hadFocus = document.activeElement === viewer.stage;
  byId("result").replaceChildren(describe(run, result, viewer));
  if (hadFocus) viewer.stage.focus({ preventScroll: true });
  if (result.pictures) viewer.show(result, result.pictures);
  location.replace(anchorOf(result));
});

/** @param {Result} result */
function anchorOf(result) {
  return `#${new URLSearchParams({ case: result.case, adapter: result.adapter })}`;
}

function linkedResult() {
  return run.results.find((result) => anchorOf(result) === location.hash);
}

/** @type {Record<string, () => void>} */
const SHORTCUTS = {
  "/": () => grid.input.select(),
  "?": () => byId("keys").togglePopover(),
  j: () => grid.step(1),
  k: () => grid.step(-1),
  1: () => viewer.setMode("sides"),
  2: () => viewer.setMode("wipe"),
  3: () => viewer.setMode("flicker"),
  4: () => viewer.setMode("heat"),
  "[": () => viewer.setWipe(viewer.wipe - WIPE_STEP),
  "]": () => viewer.setWipe(viewer.wipe + WIPE_STEP),
  f: () => viewer.flipByHand(),
  "+": () => viewer.zoom(1),
  "=": () => viewer.zoom(1),
  "-": () => viewer.zoom(-1),
  0: () => viewer.fit(),
  w: () => viewer.goTo(viewer.worst),
  n: () => viewer.goTo(viewer.values?.nextSignificant(viewer.pinned)),
};

addEventListener("keydown", (event) => {
  const shortcut = SHORTCUTS[event.key];
  if (!shortcut || event.target === grid.input || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  shortcut();
});
addEventListener("hashchange", () => {
  if (grid.selected && anchorOf(grid.selected) !== location.hash) grid.select(linkedResult());
});
byId("theme").addEventListener("click", () => {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
});

byId("headline").replaceChildren(badge(run.passed ? "pass" : "fail", run.headline));
byId("overview").append(...run.overview.map((line) => element("div", {}, ...definitions([line]))));
grid.select(linkedResult() ?? grid.shown.toSorted((a, b) => a.urgency - b.urgency)[0]);
