import { element, isForBrowser } from "./dom.js";

/**
 * What the address says: the result that is shown, and the filter of the list. So a link, a reload
 * and Back all go the same way.
 * @typedef {object} Address
 * @property {string} [case]
 * @property {string} [adapter]
 * @property {string} [filter] the words that were typed
 * @property {string} [only] the tags whose chips are pressed, with commas between them
 */

/** @returns {Address} */
export function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** @param {Address} address */
export function linkTo(address) {
  const keys = /** @type {const} */ (["case", "adapter", "filter", "only"]);
  const pairs = keys.flatMap((key) => (address[key] ? [[key, address[key]]] : []));
  return `#${new URLSearchParams(pairs)}`;
}

/**
 * A link that the Tab key passes over, until it is told otherwise.
 * @param {Address} target where it leads in a new tab
 * @param {() => void} onFollow what it does in this one
 */
export function resultLink(target, onFollow) {
  const link = element("a", { href: linkTo(target), tabindex: -1 });
  link.addEventListener("click", (event) => {
    if (isForBrowser(event) || event.shiftKey) return;
    event.preventDefault();
    onFollow();
  });
  return link;
}

/**
 * @param {Address} address
 * @param {"push" | "replace"} entry whether Back should lead to the present address
 */
export function writeAddress(address, entry) {
  history[`${entry}State`]("visited", "", linkTo(address));
}

/** Whether the page wrote the present address itself, so that Back or Forward has led here. */
export function isRevisited() {
  return history.state === "visited";
}
