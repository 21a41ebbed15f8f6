import assert from "node:assert/strict";
import { testPage } from "./browser.js";

/** @import { Mark, Result } from "../../page/types.ts" */

testPage("each finding is marked on its line of the source", "shaders", async (reader) => {
  await reader.go("case=rim");
  await reader.sees("[data-line='4'][data-tone=error] u", ["pow(uv.x - 0.25, 2.5)"]);
  await reader.sees("[data-line='4'] + .remark > *", [
    "domain hazard: pow of a negative number",
    "example: at pixel 0,0, the base is -0.2421875",
    "it spoils 1,024 pixels",
    "help: clamp the base with max(x, 0.0)",
  ]);
  await reader.sees("[data-line='5'] + .remark", ["this edit would not be caught: > becomes >="]);
  await reader.sees("[data-line='6'] small", ["never reached"]);
});

testPage("source text stays text", "shaders", async (reader) => {
  await reader.go("case=rim");
  await reader.sees("[data-line='1']", [
    "// A `rim` light. </script><img src=x onerror=\"document.title='ran'\">",
  ]);
  assert.equal(await reader.page.$("img"), null);
});

testPage("a long file is folded, and a hazard leads to its line", "shaders", async (reader) => {
  await reader.go("case=scan");
  await reader.sees(".fold", [
    "Show lines 1 to 16",
    "Show lines 24 to 146",
    "Show lines 154 to 200",
  ]);
  await reader.click(".findings .link");
  assert(await reader.isInSight("[data-line='150']"));
  assert.match((await reader.texts("[data-line='20'] + .remark"))[0], /^it is written here/);
  await reader.click(".fold");
  await reader.sees("[data-line='1']", ["let line_1 = 1;"]);
});

testPage("a map tells narrow values from wide and undefined ones", "shaders", async (reader) => {
  await reader.go("case=rim");
  await reader.sees("figcaption", ["Reference", "GPU", "Ranges"]);
  const swatches = await reader.page.$$eval("#legend .swatch", (all) =>
    all.map((it) => getComputedStyle(it).backgroundColor),
  );
  const shown = async () => `rgb(${(await reader.color(2, 22)).slice(0, 3).join(", ")})`;
  await reader.press("w");
  await reader.seesPixel("0,0", "undefined", "not judged");
  assert.equal((await reader.values("Allowed"))?.[0], "anything");
  assert.equal(await shown(), swatches[2]);
  await reader.page.keyboard.down("Shift");
  await reader.press("ArrowRight ArrowRight");
  await reader.seesPixel("20,0", "narrow", "equal");
  assert.equal(await shown(), swatches[0]);
  await reader.press(Array(6).fill("ArrowDown").join(" "));
  await reader.seesPixel("20,60", "wide", "equal");
});

testPage("a float picture has an exposure", "shaders", async (reader) => {
  await reader.go("case=rim");
  // Blue is 1/64 everywhere. In sRGB that is 34, and two stops up it is 71.
  assert.equal((await reader.color(0, 10))[2], 34);
  await reader.press("e e");
  await reader.sees("#stops", ["+2"]);
  assert.equal((await reader.color(0, 10))[2], 71);
});

testPage("a buffer has a plot and a table of its worst values", "shaders", async (reader) => {
  await reader.go("case=scan");
  await reader.sees(".entries tbody tr:first-child > *", [
    "sums[4321]",
    "4321",
    "0",
    "4321",
    "outside",
  ]);
  await reader.sees(".entries tbody tr:nth-child(2) th", ["sums[17]"]);
  const { x, y } = await reader.place(".buffer-plot svg", 0);
  await reader.page.mouse.move(x, y);
  assert.match((await reader.texts(".buffer-plot figcaption"))[0], /^sums\[2[45]\d\d\]: reference/);
  await reader.click("[data-output=counter]");
  await reader.sees(".entries tbody td:nth-of-type(1)", ["4294967295"]);
});

testPage("the worst 8-bit values are shown as the pixel's are", "shaders", async (reader) => {
  await reader.go("case=fade");
  const cells = await reader.texts(".entries tbody tr:first-child td");
  assert.deepEqual(cells, ["128", "200", "127–128", "outside"]);
  assert.deepEqual(await reader.values("Allowed"), ["127–128"]);
});

testPage("a float has only the digits that tell it from the next", "shaders", async (reader) => {
  await reader.go("case=fade");
  await reader.click("[data-output=weights]");
  await reader.sees(".entries tbody td", ["0.1", "0.1", "0.1", "narrow"]);
});

testPage("marks that share a line are told apart", "shaders", async (reader) => {
  await reader.go("case=rim");
  await reader.reloadWith((data) => {
    const marks = Object(data).results?.find((/** @type {Result} */ it) => it.case === "rim").marks;
    const mutant = marks?.find((/** @type {Mark} */ it) => it.tone === "mutant");
    marks?.push({ ...mutant, column: 15, title: "another edit" });
  });
  await reader.sees("[data-line='5'] u", [">", "2.0"]);
  await reader.sees("[data-line='5']", ["if uv.y > 2.0 {"]);
  await reader.sees(".remark[data-tone=mutant]", [
    "column 13: this edit would not be caught: > becomes >=",
    "column 15: another edit",
  ]);
});

testPage("a plot keeps NaN apart from the largest value", "shaders", async (reader) => {
  await reader.go("case=scan");
  assert.equal((await reader.texts(".buffer-plot .y span")).length, 2);
  await reader.reloadWith((data) => {
    if (Array.isArray(data)) data[0].reference = "NaN";
  });
  assert.equal((await reader.texts(".buffer-plot .y span"))[0], "NaN, ±∞");
  const path = await reader.page.$eval(".chart .reference", (it) => it.getAttribute("d") ?? "");
  const [odd, ...others] = [...path.matchAll(/ ([\d.]+)h/g)].map(([, y]) => Number(y));
  assert(Math.min(...others) - odd > 100);
});

testPage("a pixel's floats are never broken or overprinted", "shaders", async (reader) => {
  await reader.go("case=rim");
  await reader.press("w");
  await reader.press(Array(17).fill("ArrowRight").join(" "));
  for (const width of [1280, 920, 768, 390]) {
    await reader.resize(width, 844);
    const spoiled = await reader.page.$$eval("#inspector td", (cells) =>
      cells.flatMap((cell) => {
        const range = new Range();
        range.selectNodeContents(cell);
        const isBroken = !cell.textContent.includes(" ") && range.getClientRects().length > 1;
        return isBroken || cell.scrollWidth > cell.clientWidth ? [cell.textContent] : [];
      }),
    );
    assert.deepEqual(spoiled, [], `at a width of ${width}`);
  }
});

testPage("a hazard that was searched for has its trigger and a case", "search", async (reader) => {
  await reader.go("case=fog");
  await reader.sees("[data-line='2'] + .remark p:first-of-type", ["when mode = 3"]);
  const href = await reader.page.$eval(".remark a[download]", (it) => it.getAttribute("href"));
  assert.match(href ?? "", /^pictures\/fog-case-\w+\.toml$/);
  await reader.sees(".figures dd", ["85%"]);
  assert((await reader.texts(".cards dd")).some((it) => it.startsWith("120 of 140 reached")));
});

testPage("every assumption is listed, and leads to its line", "search", async (reader) => {
  await reader.go("case=fog");
  await reader.sees("[data-line='11'][data-tone=assumption] + .remark", [
    "assumes not far = near, which gives a division by zero",
  ]);
  assert.equal((await reader.texts(".assumptions li")).length, 14);
  assert.equal((await reader.texts(".findings .link")).length, 1);
  await reader.click(".assumptions .link");
  assert(await reader.isInSight("[data-line='11']"));
});
