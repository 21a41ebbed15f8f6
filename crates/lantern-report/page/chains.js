/** @import { Result, Run } from "./types.ts" */

/**
 * A step of a chain on one adapter.
 * @typedef {object} Slot
 * @property {number} index
 * @property {string | undefined} name unknown if no adapter has the step
 * @property {Result} [result] none if this report lacks it
 */

/**
 * The results of each case, the most urgent case first. The steps of a chain stay together and in
 * order, as urgent as the most urgent of them.
 * @param {Result[]} results in the report's order
 */
export function casesByUrgency(results) {
  const groups = Map.groupBy(results, (it) =>
    it.step ? `chain ${it.step.chain}` : `case ${it.case}`,
  );
  const urgency = (/** @type {Result[]} */ group) => Math.min(...group.map((it) => it.urgency));
  return [...groups.values()]
    .sort((a, b) => urgency(a) - urgency(b))
    .flatMap((group) => [...Map.groupBy(group, (it) => it.case).values()])
    .map((ofCase) => ofCase.sort((a, b) => a.urgency - b.urgency));
}

/**
 * Whether both are steps of one chain, on one adapter.
 * @param {Result} a
 * @param {Result | undefined} b
 */
export function areSiblings(a, b) {
  return !!a.step && a.step.chain === b?.step?.chain && a.adapter === b.adapter;
}

/**
 * The result to open at. In a chain that is the first step to fail, since later ones may only
 * follow from it.
 * @param {Result[]} results with the steps of a chain in order
 */
export function firstToLookAt(results) {
  const urgent = results.toSorted((a, b) => a.urgency - b.urgency).at(0);
  const fails = (/** @type {Result} */ { tags }) =>
    tags.some((tag) => ["fail", "error", "regressed"].includes(tag));
  return results.find((it) => areSiblings(it, urgent) && fails(it)) ?? urgent;
}

/**
 * Every step of a result's chain on its adapter, in order.
 * @param {Run} run
 * @param {Result} current
 * @returns {Slot[]}
 */
export function slotsOf({ results }, current) {
  const slots = results.flatMap((result) =>
    result.step && result.step.chain === current.step?.chain ? [{ ...result.step, result }] : [],
  );
  const here = slots.filter(({ result }) => result.adapter === current.adapter);
  // A missing step has the baseline's count, and the chain may have shrunk since.
  const judged = slots.filter(({ result }) => !isMissing(result));
  const length = Math.max(0, ...judged.map(({ count }) => count));
  const absent = Array.from({ length }, (_, index) => index)
    .filter((index) => !here.some((it) => it.index === index))
    .map((index) => ({ index, name: judged.find((it) => it.index === index)?.name }));
  return [...here, ...absent].sort((a, b) => a.index - b.index);
}

/**
 * Whether only the baseline has it.
 * @param {Result} result
 */
export function isMissing({ tags }) {
  return tags[0] === "missing";
}
