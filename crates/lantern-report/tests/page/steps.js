import assert from "node:assert/strict";
import { LAVAPIPE, SWIFTSHADER, testPage } from "./browser.js";

const CURRENT = ".tile[aria-current=step]";
const NAMES = ".tile bdi";
const BLOOM = [
  "scene",
  "luminance",
  "threshold",
  "blur",
  "fade",
  "upsample-and-combine",
  "tonemap",
  "grain",
];

const tile = (/** @type {number} */ number) => `.steps li:nth-child(${number}) .tile`;

testPage("every step has a tile, with its name and its verdict", "steps", async (reader) => {
  await reader.sees(NAMES, [...BLOOM, "step 9"]);
  const verdicts = "pass pass fail fail fail error skipped absent absent";
  await reader.sees(".tile .badge", verdicts.split(" "));
  await reader.sees(`${tile(2)} .plain span`, ["counter", "sums"]);
  const widths = await reader.page.$$eval(".tile img", (images) =>
    Promise.all(images.map((it) => it.decode().then(() => it.naturalWidth))),
  );
  assert.deepEqual(widths, [256, 64, 256, 2]);
});

testPage(
  "a strip has the steps of one adapter, and only a step has one",
  "steps",
  async (reader) => {
    await reader.go(`case=bloom-grain&adapter=${SWIFTSHADER}`);
    await reader.sees(NAMES, [...BLOOM, "step 9"]);
    await reader.sees("a.tile bdi", ["grain"]);
    await reader.go("case=ball");
    await reader.sees(".steps", []);
  },
);

testPage("a step that only the baseline has keeps its place", "steps", async (reader) => {
  await reader.go("case=pair-gone");
  await reader.sees(".tile .caption", ["1 write", "gone", "2 read"]);
  await reader.sees(`${CURRENT} .badge`, ["missing"]);
  await reader.sees(`${tile(1)} .plain span`, ["positions_and_velocities", "ages", "and 2 more"]);
});

testPage("the list keeps the steps of a chain together", "steps", async (reader) => {
  const others = ["pair-write", "pair-gone", "pair-read", "ball"];
  await reader.sees("#grid tbody th a", [...BLOOM.map((name) => `bloom-${name}`), ...others]);
});

testPage("a chain opens at its first failure, before a regression", "steps", async (reader) => {
  await reader.isAt("bloom-threshold", LAVAPIPE);
  await reader.sees(`${CURRENT} bdi`, ["threshold"]);
  await reader.sees(".title .step", ["step 3 of 9"]);
  await reader.go("case=bloom-blur");
  await reader.sees("article .title .badge", ["fail", "regressed"]);
});

testPage("the strip is one stop for Tab, and obeys the keys", "steps", async (reader) => {
  await reader.page.focus(CURRENT);
  await reader.press("ArrowRight ArrowRight ArrowLeft");
  await reader.isAt("bloom-blur", LAVAPIPE);
  await reader.press("End ArrowRight");
  await reader.sees(".tile:focus bdi", ["tonemap"]);
  await reader.press("Home");
  await reader.isAt("bloom-scene", LAVAPIPE);
  await reader.press("Tab");
  await reader.sees(".tile:focus", []);
  await reader.page.focus(tile(2));
  await reader.press("Enter");
  await reader.isAt("bloom-luminance", LAVAPIPE);
  await reader.back();
  await reader.sees(`${CURRENT} bdi`, ["scene"]);
});

testPage("a tap opens a step", "long-chain", async (reader) => {
  await reader.resize(390, 844);
  await reader.page.tap(tile(149));
  await reader.page.waitForSelector(`${tile(149)}[aria-current]`);
  await reader.isAt("fluid-pass149", LAVAPIPE);
});

testPage(
  "the strip stays put when a tile in its middle is chosen",
  "long-chain",
  async (reader) => {
    const before = await reader.place(tile(147), 0);
    await reader.click(tile(147));
    await reader.isAt("fluid-pass147", LAVAPIPE);
    assert.deepEqual(await reader.place(tile(147), 0), before);
  },
);

testPage("of 2 steps or of 200, the current one is in sight", "long-chain", async (reader) => {
  await reader.isAt("fluid-pass150", LAVAPIPE);
  assert.equal((await reader.texts(NAMES)).length, 200);
  for (const width of [390, 1300]) {
    await reader.resize(width, 800);
    assert(await reader.isInSight(CURRENT), `after a resize to ${width}`);
    for (const name of ["fluid-pass1", "short-blur", "fluid-pass200", "fluid-pass150"]) {
      await reader.go(`case=${name}`);
      for (const part of [CURRENT, "article h2", ".commands dd"]) {
        assert(await reader.isInSight(part), `${part} of ${name} at ${width}`);
      }
      const overflows = await reader.page.$$eval("html, main", (all) =>
        all.some((it) => it.scrollWidth > it.clientWidth),
      );
      assert(!overflows, `${name} at ${width}`);
    }
  }
});

testPage("a step that passes but has regressed says so", "steps", async (reader) => {
  await reader.reloadWith((data) => {
    for (const result of Object(data).results ?? [])
      if (result.case === "bloom-scene") result.tags = ["pass", "regressed"];
  });
  await reader.go("");
  await reader.isAt("bloom-scene", LAVAPIPE);
  await reader.sees(`${CURRENT} .badge`, ["regressed"]);
});

testPage("a tile whose picture is gone names its outputs", "steps", async (reader) => {
  await reader.reloadWith((data) => {
    for (const { pictures } of Object(data).results ?? [])
      if (pictures) pictures.actual = "pictures/gone.png";
  });
  await reader.page.waitForSelector(`${tile(5)} .plain`);
  await reader.sees(`${tile(5)} .plain span`, ["color", "weights"]);
});

testPage("the names of steps stay text", "step-markup", async (reader) => {
  const names = await reader.texts(NAMES);
  assert.equal(names.length, 7);
  assert.equal(names[0], "</script><img src=x onerror=document.title='ran'>");
  await reader.sees(".tile .plain span", names);
  await reader.click(tile(2));
  await reader.sees(`${CURRENT} bdi`, [names[1]]);
  assert.equal(await reader.page.$("img"), null);
  assert.equal(await reader.page.title(), "Lantern: 7 passed");
});
