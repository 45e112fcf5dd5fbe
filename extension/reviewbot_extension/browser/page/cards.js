// Reads the Console's review cards.
import { languageNamedIn } from "./languages.js";
import { replyIn } from "./published.js";

/**
 * @import { Review } from "./shared/client.js"
 * @import { Selectors } from "./selectors.js"
 */

/**
 * Finds the visible cards. The card selector also matches wrappers and parts of cards, so a
 * review's card is the narrowest match that holds its reply too.
 * @param {Selectors} selectors
 */
export function findCards(selectors) {
  const bodies = outermost([...document.querySelectorAll(selectors.body)]);
  return bodies.flatMap((body) => {
    const around = [];
    let card = body.checkVisibility() ? body.closest(selectors.card) : null;
    while (card && !bodies.some((other) => other !== body && card?.contains(other))) {
      around.push(card);
      card = card.parentElement?.closest(selectors.card) ?? null;
    }
    const reply = `${selectors.replyBox}, ${selectors.publishedReply}`;
    return around.find((match) => match.querySelector(reply)) ?? around.slice(0, 1);
  });
}

/** @param {Element[]} elements */
function outermost(elements) {
  return elements.filter(
    (inner) => !elements.some((outer) => outer !== inner && outer.contains(inner)),
  );
}

/**
 * @param {Element} card
 * @param {Selectors} selectors
 * @returns {{ review: Review, reply: string }} the reply is the published one, if there is one
 */
export function readCard(card, selectors) {
  /** @param {string} selector */
  const text = (selector) => textOf(card.querySelector(selector));
  const review = {
    text: text(selectors.body),
    author: text(selectors.author),
    rating: stars(card, selectors),
    version: text(selectors.version).match(/\d[\w.-]{0,60}/)?.[0] ?? "",
    written_in: languageNamedIn(text(selectors.translation)),
  };
  return { review, reply: replyIn(card.querySelector(selectors.publishedReply)) };
}

/**
 * @param {Element} card
 * @param {Selectors} selectors
 */
export function replyBox(card, selectors) {
  return [...card.querySelectorAll(selectors.replyBox)]
    .filter((box) => box instanceof HTMLElement)
    .find((box) => box.checkVisibility());
}

/** @param {Element | null} node */
function textOf(node) {
  return node instanceof HTMLElement && node.checkVisibility() ? node.innerText.trim() : "";
}

/**
 * @param {Element} card
 * @param {Selectors} selectors
 */
function stars(card, selectors) {
  const label = card.querySelector(selectors.starLabel)?.getAttribute("aria-label") ?? "";
  // Some languages put the "out of 5" first, but the rating is never the larger number.
  const numbers = label.match(/\d+(?:[.,]\d+)?/g)?.map((number) => parseInt(number));
  const rating = numbers
    ? Math.min(...numbers)
    : card.querySelectorAll(selectors.filledStar).length;
  return rating >= 1 && rating <= 5 ? rating : null;
}
