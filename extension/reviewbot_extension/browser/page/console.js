// Keeps a panel of drafts in each unanswered review of the Play Console. It never publishes.
import { Bar } from "./bar.js";
import { replaceText, replyBox, textIn } from "./box.js";
import { findCards, readCard } from "./cards.js";
import { Ghost } from "./ghost.js";
import { listenForKeys } from "./keys.js";
import { Learning } from "./learning.js";
import { Connection } from "./connection.js";
import { Notices } from "./notices.js";
import { Panel } from "./shared/panel.js";
import { selectorsFrom } from "./selectors.js";
import { watchStorage } from "./storage.js";
import { requestDrafts } from "./scheduler.js";

/**
 * @import { Review } from "./shared/client.js"
 * @typedef {{ card: Element, appId: string, app: string, review: Review, panel: Panel,
 *   focus: () => void }} Shown
 */

const DEBOUNCE_MS = 100;

/** @type {Map<Element, Shown>} */
const shown = new Map();
/** @type {number | undefined} */
let pending;
let lastAppState = "";
/** @type {{ appId: string, reviews: Set<string> }} the last reviews seen, and their app */
let seen = { appId: currentAppId(), reviews: new Set() };

const stored = await watchStorage(schedule);
const connection = new Connection(schedule);
const [bar, notices] = [new Bar(), new Notices()];
bar.extra.append(...notices.parts);
const learning = new Learning(connection, (problem) => notices.show(problem ?? "Learned."));
const ghost = new Ghost(connection, (box) => {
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
  pending ??= window.setTimeout(refresh, DEBOUNCE_MS);
}

/** Returns the Console's own id for the app. The address does not hold the package name. */
function currentAppId() {
  return location.pathname.match(/\/app\/(\d+)\/.*review/)?.[1] ?? "";
}

function refresh() {
  pending = undefined;
  const [appId, selectors] = [currentAppId(), selectorsFrom(stored)];
  const app = appId ? bar.update(connection, stored, appId) : undefined;
  if (!appId) bar.host.remove();
  else if (!bar.host.isConnected) document.body.append(bar.host);
  const cards = (appId ? findCards(selectors) : []).map((card) => ({
    card,
    ...readCard(card, selectors),
  }));
  notices.offerHelp(Boolean(appId) && cards.length === 0, connection);

  // After a change of app, the previous app's cards stay until the new ones load.
  const reviews = cards.map(({ review }) => JSON.stringify(review));
  const stale = appId !== seen.appId && reviews.some((review) => seen.reviews.has(review));
  if (appId && !stale) seen = { appId, reviews: new Set(reviews) };
  const read = app && !stale ? cards.filter(({ review }) => review.text) : [];

  for (const entry of shown.values()) {
    const stays = read.some(({ card }) => card === entry.card) && entry.app === app;
    if (stays && isCurrent(entry) && entry.card.contains(entry.panel.host)) continue;
    entry.panel.remove();
    shown.delete(entry.card);
  }
  for (const { card, review, reply } of read) {
    if (app && !reply && !shown.has(card)) attach(card, appId, app, review);
  }
  const replies = read.flatMap(({ review, reply }) =>
    app && reply ? [{ app, review, text: reply }] : [],
  );
  const unknown = learning.onReplies(replies);
  notices.offerToLearn(unknown.length, () => (learning.learn(unknown), schedule()));
  ghost.check();
  if (connection.state.phase !== "ready") return;
  const appState = JSON.stringify([
    connection.state.apps.find((each) => each.app === app),
    connection.state.tailoring,
  ]);
  const outdated = appState !== lastAppState;
  lastAppState = appState;
  updateDrafts(outdated);
}

/** @param {boolean} outdated whether the server has learned something since the drafts came */
function updateDrafts(outdated) {
  const panels = [...shown.values()].map(({ panel }) => panel);
  for (const panel of outdated ? panels.filter(({ touched }) => !touched) : []) {
    panel.pause();
    panel.phase = "waiting";
  }
  if (connection.state.phase === "ready") requestDrafts(panels);
}

/**
 * Checks that a card still shows its review, since the Console may reuse it for another.
 * @param {Shown} entry
 */
function isCurrent({ card, appId, review }) {
  const now = readCard(card, selectorsFrom(stored));
  return (
    appId === currentAppId() && !now.reply && JSON.stringify(now.review) === JSON.stringify(review)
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
    learning.onPublish({ app, review, text: textIn(box), offered: panel.offered });
  }
}

/**
 * @param {Element} card
 * @param {string} appId
 * @param {string} app
 * @param {Review} review
 */
function attach(card, appId, app, review) {
  const panel = new Panel(connection, app, review, {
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
  const entry = { card, appId, app, review, panel, focus };
  panel.onChange = updateDrafts;
  card.append(panel.host);
  shown.set(card, entry);
}
