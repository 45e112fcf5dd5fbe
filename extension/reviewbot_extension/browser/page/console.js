// Keeps a panel of drafts in each unanswered review of the Play Console. It never publishes.
import { Bar } from "./bar.js";
import { findCards, readUnanswered, replyBox, typeInto } from "./cards.js";
import { button, copyButton } from "./dom.js";
import { Link } from "./link.js";
import { outline } from "./outline.js";
import { Panel } from "./panel.js";
import { selectorsFrom } from "./selectors.js";
import { watchStorage } from "./stored.js";

/** @import { Review } from "../client.js" */

const SETTLE_MS = 100;
// Cards arrive late, so an empty page is not reported at once.
const PATIENCE_MS = 4000;

/** @type {Map<Element, { key: string, panel: Panel }>} */
const shown = new Map();
const bar = new Bar();
/** @type {number | undefined} */
let pending;
/** @type {number | undefined} */
let patience;

const stored = await watchStorage(schedule);
const link = new Link(schedule);
new MutationObserver(schedule).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["class", "style", "hidden", "aria-label"],
});

function schedule() {
  pending ??= window.setTimeout(refresh, SETTLE_MS);
}

function refresh() {
  pending = undefined;
  const onReviews = /\/app\/\d+\/.*review/.test(location.pathname);
  const selectors = selectorsFrom(stored);
  const cards = onReviews ? findCards(selectors) : [];
  // The address holds the Console's own number for the app, not its package name.
  const app = bar.update(link, stored, location.pathname.match(/\/app\/(\d+)/)?.[1] ?? "");
  if (!onReviews) bar.host.remove();
  else if (!bar.host.isConnected) document.body.append(bar.host);
  offerRescue(onReviews && cards.length === 0);

  const reviews = new Map(cards.map((card) => [card, readUnanswered(card, selectors)]));
  for (const [card, { key, panel }] of shown) {
    if (key === keyOf(app, reviews.get(card)) && card.contains(panel.host)) continue;
    panel.remove();
    shown.delete(card);
  }
  for (const [card, review] of reviews) {
    if (app && review && !shown.has(card)) attach(card, app, review);
  }
}

/**
 * What a panel's drafts depend on. The Console may reuse a card for another review.
 * @param {string | undefined} app
 * @param {Review | undefined} review
 */
function keyOf(app, review) {
  return JSON.stringify([
    link.state.apps.find((known) => known.app === app),
    link.state.tailoring,
    review,
  ]);
}

/**
 * @param {Element} card
 * @param {string} app
 * @param {Review} review
 */
function attach(card, app, review) {
  const key = keyOf(app, review);
  const panel = new Panel(link, app, review, (text) => {
    const selectors = selectorsFrom(stored);
    const box = replyBox(card, selectors);
    const unchanged = key === keyOf(app, readUnanswered(card, selectors));
    return box && unchanged ? typeInto(box, text) : undefined;
  });
  card.append(panel.host);
  shown.set(card, { key, panel });
}

/** @param {boolean} nothingFound */
function offerRescue(nothingFound) {
  if (!nothingFound) {
    clearTimeout(patience);
    patience = undefined;
    bar.extra.replaceChildren();
    return;
  }
  patience ??= window.setTimeout(() => {
    bar.extra.append(
      "No review was found on this page. If you can see one, the Console has changed: select " +
        "its text and right-click to draft a reply, or set new selectors.",
      copyButton("Copy page outline", outline),
      button("Set selectors", () => link.send({ type: "options" })),
    );
  }, PATIENCE_MS);
}
