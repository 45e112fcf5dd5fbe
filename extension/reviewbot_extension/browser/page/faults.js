// Says which part of the Console's markup was not found.
import { replyBox } from "./cards.js";

/**
 * @import { Review } from "./shared/client.js"
 * @import { Selectors } from "./selectors.js"
 */

/**
 * @param {{ card: Element, review: Review, reply: string }[]} cards
 * @param {Selectors} selectors
 * @returns {string} "" if all was found
 */
export function faultIn(cards, selectors) {
  if (!cards.length) {
    const part = document.querySelector(selectors.body) ? "card" : "text";
    return (
      `No review was found on this page. If you can see one, the selector for its ${part} no ` +
      "longer fits: select the review and right-click to draft a reply, or set new selectors."
    );
  }
  const open = cards.filter(({ reply }) => !reply).map(({ card }) => card);
  const boxed = open.filter((card) => replyBox(card, selectors));
  const typing = boxed.find((card) => replyBox(card, selectors) === document.activeElement);
  const missing = Object.entries({
    "the stars": cards.every(({ review }) => !review.rating),
    "the author": cards.every(({ review }) => !review.author),
    "the reply box or the published reply": open.length > boxed.length,
    "the Publish button": typing && !typing.querySelector(selectors.publishButton),
  }).flatMap(([part, lacking]) => (lacking ? [part] : []));
  return missing.length ? `Not found in the reviews: ${missing.join(", ")}.` : "";
}
