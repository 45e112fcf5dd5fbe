// Keeps a panel of drafts in each unanswered review of the Play Console. It never publishes.
import { Bar } from "./bar.js";
import { replaceText, replyBox, textIn } from "./box.js";
import { findCards, readCard } from "./cards.js";
import { Ghost } from "./ghost.js";
import { listenForKeys } from "./keys.js";
import { Learning } from "./learning.js";
import { Link } from "./link.js";
import { Notices } from "./notices.js";
import { Panel } from "./panel.js";
import { selectorsFrom } from "./selectors.js";
import { watchStorage } from "./stored.js";
import { takeTurns } from "./turns.js";

/**
 * @import { Review } from "../client.js"
 * @typedef {{ card: Element, place: string, app: string, review: Review, panel: Panel,
 *   focus: () => void }} Shown
 */

const SETTLE_MS = 100;

/** @type {Map<Element, Shown>} */
const shown = new Map();
/** @type {number | undefined} */
let pending;
let known = "";
/** @type {{ place: string, reviews: Set<string> }} those last seen, and under which app */
let seen = { place: placeNow(), reviews: new Set() };

const stored = await watchStorage(schedule);
const link = new Link(schedule);
const [bar, notices] = [new Bar(), new Notices()];
bar.extra.append(...notices.parts);
const learning = new Learning(link, (problem) => notices.say(problem ?? "Learned."));
const ghost = new Ghost(link, (box) => {
  const entry = entryAround(box);
  return entry && box === boxOf(entry) ? { app: entry.app, review: entry.review } : undefined;
});

listenForKeys(
  () => [...shown.values()],
  () =>
    /** @type {HTMLElement | null} */ (
      document.querySelector(selectorsFrom(stored).nextPage)
    )?.click(),
);
new MutationObserver(schedule).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["class", "style", "hidden", "aria-label"],
});
document.addEventListener("visibilitychange", schedule);
addEventListener("popstate", schedule);
document.addEventListener("input", ({ target }) => {
  const panel = entryAround(target)?.panel;
  if (panel) panel.touched = true;
  panel?.count();
});
document.addEventListener("click", onClick, true);

function schedule() {
  pending ??= window.setTimeout(refresh, SETTLE_MS);
}

/** The address holds the Console's own number for the app, not its package name. */
function placeNow() {
  return location.pathname.match(/\/app\/(\d+)\/.*review/)?.[1] ?? "";
}

function refresh() {
  pending = undefined;
  const [place, selectors] = [placeNow(), selectorsFrom(stored)];
  const app = place ? bar.update(link, stored, place) : undefined;
  if (!place) bar.host.remove();
  else if (!bar.host.isConnected) document.body.append(bar.host);
  const cards = (place ? findCards(selectors) : []).map((card) => ({
    card,
    ...readCard(card, selectors),
  }));
  notices.offerRescue(Boolean(place) && cards.length === 0, link);

  // After a change of app, the last one's cards linger until the new ones come.
  const reviews = cards.map(({ review }) => JSON.stringify(review));
  const lingering = place !== seen.place && reviews.some((review) => seen.reviews.has(review));
  if (place && !lingering) seen = { place, reviews: new Set(reviews) };
  const read = app && !lingering ? cards.filter(({ review }) => review.text) : [];

  for (const entry of shown.values()) {
    const stays = read.some(({ card }) => card === entry.card) && entry.app === app;
    if (stays && isCurrent(entry) && entry.card.contains(entry.panel.host)) continue;
    entry.panel.remove();
    shown.delete(entry.card);
  }
  for (const { card, review, reply } of read) {
    if (app && !reply && !shown.has(card)) attach(card, place, app, review);
  }
  const replies = read.flatMap(({ review, reply }) =>
    app && reply ? [{ app, review, text: reply }] : [],
  );
  const unknown = learning.see(replies);
  notices.offerLearning(unknown.length, () => (learning.learn(unknown), schedule()));
  ghost.check();
  if (link.state.phase !== "ready") return;
  const learned = JSON.stringify([
    link.state.apps.find((each) => each.app === app),
    link.state.tailoring,
  ]);
  proceed(known !== (known = learned));
}

/** @param {boolean} outdated whether the server has learned something since the drafts came */
function proceed(outdated) {
  const panels = [...shown.values()].map(({ panel }) => panel);
  for (const panel of outdated ? panels.filter(({ touched }) => !touched) : []) {
    panel.pause();
    panel.phase = "waiting";
  }
  if (link.state.phase === "ready") takeTurns(panels);
}

/**
 * The Console may reuse a card for another review at any moment.
 * @param {Shown} entry
 */
function isCurrent({ card, place, review }) {
  const now = readCard(card, selectorsFrom(stored));
  return (
    place === placeNow() && !now.reply && JSON.stringify(now.review) === JSON.stringify(review)
  );
}

/** @param {Shown} entry */
function boxOf(entry) {
  return isCurrent(entry) ? replyBox(entry.card, selectorsFrom(stored)) : undefined;
}

/** @param {EventTarget | null} target */
function entryAround(target) {
  return [...shown.values()].find(({ card }) => target instanceof Node && card.contains(target));
}

/** @param {MouseEvent} event */
function onClick({ target }) {
  const entry = entryAround(target);
  const box = entry && boxOf(entry);
  if (box && target instanceof Element && target.closest(selectorsFrom(stored).publishButton)) {
    const { app, review, panel } = entry;
    learning.pressed({ app, review, text: textIn(box), offered: panel.offered });
  }
}

/**
 * @param {Element} card
 * @param {string} place
 * @param {string} app
 * @param {Review} review
 */
function attach(card, place, app, review) {
  const panel = new Panel(link, app, review, {
    read: () => {
      const box = boxOf(entry);
      return box && textIn(box);
    },
    write: (text) => {
      const box = boxOf(entry);
      return box ? replaceText(box, text) : false;
    },
  });
  const focus = () => {
    boxOf(entry)?.focus({ preventScroll: true });
    card.scrollIntoView({ block: "center" });
  };
  /** @type {Shown} */
  const entry = { card, place, app, review, panel, focus };
  panel.onChange = proceed;
  card.append(panel.host);
  shown.set(card, entry);
}
