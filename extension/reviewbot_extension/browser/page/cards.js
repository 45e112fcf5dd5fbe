// Reads the Console's review cards, and writes into their reply boxes.

/**
 * @import { Review } from "../client.js"
 * @import { Selectors } from "./selectors.js"
 */

/**
 * The visible cards. The card selector also matches wrappers and parts of cards, so a review's
 * card is the narrowest match that holds its reply too.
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
 * @returns {Review | undefined} nothing if the review is answered, or has no text
 */
export function readUnanswered(card, selectors) {
  const text = textOf(card.querySelector(selectors.body));
  const published = card.querySelector(selectors.publishedReply);
  if (!text || (published?.checkVisibility() && textOf(published))) return undefined;
  return {
    text,
    author: textOf(card.querySelector(selectors.author)),
    rating: stars(card, selectors),
    version: textOf(card.querySelector(selectors.version)).match(/\d[\w.-]{0,60}/)?.[0] ?? "",
  };
}

/** @param {Element | null} node */
function textOf(node) {
  return node instanceof HTMLElement ? node.innerText.trim() : "";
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

/**
 * @param {Element} card
 * @param {Selectors} selectors
 */
export function replyBox(card, selectors) {
  return [...card.querySelectorAll(selectors.replyBox)]
    .filter((box) => box instanceof HTMLElement)
    .find((box) => box.checkVisibility());
}

/**
 * Replaces the box's text as typing would, so that the page's handlers and Ctrl+Z both work.
 * @param {HTMLElement} box
 * @param {string} text
 * @returns {string | undefined} what the box held; nothing if it took no text
 */
export function typeInto(box, text) {
  box.focus();
  // Without the focus, the text would land in some other review's box.
  if (document.activeElement !== box) return undefined;
  const isField = box instanceof HTMLTextAreaElement || box instanceof HTMLInputElement;
  const before = isField ? box.value : box.innerText;
  if (isField) box.select();
  else getSelection()?.selectAllChildren(box);
  return document.execCommand(text ? "insertText" : "delete", false, text) ? before : undefined;
}
