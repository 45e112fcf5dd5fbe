// Keeps a panel of drafts in each unanswered review of the Play Console. It never publishes.
import { Bar } from "./bar.js";
import { bind, boundApp, consoleAppIn } from "./binding.js";
import { findCards, readCard, replyBox } from "./cards.js";
import { Connection } from "./connection.js";
import { faultIn } from "./faults.js";
import { listenForKeys } from "./keys.js";
import { Learning } from "./learning.js";
import { Notices } from "./notices.js";
import { OldReplies } from "./old-replies.js";
import { requestDrafts } from "./scheduler.js";
import { selectorsFrom } from "./selectors.js";
import { replaceText, restoreText, textIn } from "./shared/box.js";
import { Ghost } from "./shared/ghost.js";
import { Panel } from "./shared/panel.js";
import { watchStorage } from "./storage.js";
import { Unfinished, reviewKey } from "./unfinished.js";

/**
 * @import { Review } from "./shared/client.js"
 * @typedef {{ card: Element, review: Review, reply: string, key: string }} Read
 * @typedef {Read & { appId: string, app: string, panel: Panel, focus: () => void }} Shown
 */

const DEBOUNCE_MS = 100;
const LOOK_AGAIN_MS = 1000;
const STALE = "These are the previous app's reviews. If they stay, reload the page.";

/** @type {Map<Element, Shown>} */
const shown = new Map();
/** @type {WeakMap<Element, string>} the review that each reply box was last seen under */
const owners = new WeakMap();
/** @type {number | undefined} */
let pending;
/** @type {string | undefined} the app to draft as */
let app;
let [lastLearned, lastTaught, warnedAbout] = ["", "", ""];
/** @type {{ appId: string, marks: Map<unknown, string> }} the last cards seen, and their app */
let seen = { appId: currentAppId(), marks: new Map() };

const stored = await watchStorage(schedule);
const connection = new Connection(schedule);
const [notices, unfinished] = [new Notices(), new Unfinished(stored)];
const oldReplies = new OldReplies(connection, schedule);
const bar = new Bar(connection, (chosen) => bind(currentAppId(), chosen, true), [
  oldReplies.offer,
  ...notices.parts,
  oldReplies.preview,
]);
const learning = new Learning(connection, stored, (key, message) => {
  oldReplies.learned.add(key);
  notices.show(message);
  schedule();
});
const ghost = new Ghost(connection, (box) => {
  const entry = entryAround(box);
  return entry && box === boxOf(entry) ? { app: entry.app, review: entry.review } : undefined;
});

listenForKeys(() => (currentAppId() ? [...shown.values()] : undefined), nextPage);
new MutationObserver(schedule).observe(document.body, {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["class", "style", "hidden", "aria-label"],
});
document.addEventListener("visibilitychange", schedule);
document.addEventListener("focusin", schedule);
addEventListener("popstate", schedule);
document.addEventListener("input", onInput, true);
document.addEventListener("click", onClick, true);

function schedule() {
  pending ??= window.setTimeout(refresh, DEBOUNCE_MS);
}

/** Returns the Console's own id for the app, on a page of reviews. */
function currentAppId() {
  return /review/.test(location.pathname) ? consoleAppIn(location.href) : "";
}

/** @returns {Read[]} */
function readCards() {
  const [appId, selectors] = [currentAppId(), selectorsFrom(stored)];
  return (appId ? findCards(selectors) : []).map((card) => {
    const { review, reply } = readCard(card, selectors);
    return { card, review, reply, key: reviewKey(appId, review) };
  });
}

function refresh() {
  pending = undefined;
  const [appId, cards] = [currentAppId(), readCards()];
  const stale = isStale(appId, cards);
  app = appId ? chooseApp(appId, stale) : undefined;
  placeBar(appId, cards[0]?.card);
  notices.offerHelp(stale ? STALE : appId && faultIn(cards, selectorsFrom(stored)), connection);

  const current = stale ? [] : cards.filter(({ review }) => review.text);
  current.forEach(keepTextWithReview);
  // Two people may write the same review under the same name.
  const open = current.filter(({ card }) => replyBox(card, selectorsFrom(stored)));
  for (const { key, reply } of current)
    if (reply && !open.some((each) => each.key === key)) unfinished.set(key, "");
  updatePanels(app ? current : [], appId);
  if (learning.check(new Map(current.map(({ key, reply }) => [key, reply]))))
    setTimeout(schedule, LOOK_AGAIN_MS);
  const replies = current.filter(({ reply }) => app && reply);
  oldReplies.update(
    app ?? "",
    replies.map((each) => ({ ...each, text: each.reply })),
  );
  ghost.check();
  updateDrafts();
}

/**
 * After a change of app, the previous app's cards stay until the new ones load.
 * @param {string} appId
 * @param {Read[]} cards
 */
function isStale(appId, cards) {
  const { body } = selectorsFrom(stored);
  // The text's node tells a card that was left there from a new one with the same words.
  const marks = new Map(
    cards.map(({ card, review }) => [card.querySelector(body)?.firstChild, JSON.stringify(review)]),
  );
  const unchanged = [...marks].every(([node, review]) => seen.marks.get(node) === review);
  const stale = appId !== seen.appId && marks.size > 0 && unchanged;
  if (appId && !stale) seen = { appId, marks };
  return stale;
}

/**
 * @param {string} appId
 * @param {boolean} stale then the name on the page may be the previous app's too
 */
function chooseApp(appId, stale) {
  const { phase, apps } = connection.state;
  // Drafts stay visible while the server is disconnected.
  if (phase !== "ready") return /** @type {string | undefined} */ (stored[`app:${appId}`]);
  const named = stale ? null : document.querySelector(selectorsFrom(stored).appName);
  const label = named?.getAttribute("aria-label") ?? named?.textContent ?? "";
  const found = boundApp(apps, stored, appId, label)?.app;
  if (found && found !== stored[`app:${appId}`]) bind(appId, found, false);
  return found;
}

/**
 * @param {string} appId
 * @param {Element | undefined} firstCard
 */
function placeBar(appId, firstCard) {
  const { host } = bar;
  bar.update(app);
  if (!appId) host.remove();
  else if (firstCard && host.parentNode !== firstCard.parentNode) firstCard.before(host);
  else if (!firstCard && !host.checkVisibility()) {
    const main = document.querySelector("main, [role=main]");
    const parent = main?.checkVisibility() ? main : document.body;
    if (host.parentNode !== parent) parent.prepend(host);
  }
}

/**
 * Gives a box the text that was typed for its review, and none that was typed for another.
 * @param {Read} read
 */
function keepTextWithReview({ card, key }) {
  const [box, text] = [replyBox(card, selectorsFrom(stored)), unfinished.get(key)];
  if (!box) return;
  const before = owners.get(box);
  if (before === key) return;
  owners.set(box, key);
  if (before && document.activeElement === box) box.blur();
  const leftOver = before && textIn(box) === unfinished.get(before);
  if ((leftOver || !textIn(box)) && textIn(box) !== text) restoreText(box, text);
}

/**
 * @param {Read[]} cards
 * @param {string} appId
 */
function updatePanels(cards, appId) {
  for (const entry of shown.values()) {
    const stays = cards.some(({ card }) => card === entry.card) && entry.app === app;
    if (stays && isCurrent(entry) && entry.card.contains(entry.panel.host)) continue;
    entry.panel.remove();
    shown.delete(entry.card);
  }
  for (const read of cards)
    if (app && !read.reply && !shown.has(read.card)) attach(read, appId, app);
}

/** Asks for drafts. New replies renew the untouched ones, and anything taught renews all. */
function updateDrafts() {
  const panels = [...shown.values()].map(({ panel }) => panel);
  if (bar.problem)
    return panels.forEach((panel) => panel.explain("No drafts until reviewbot is connected."));
  const { apps } = connection.state;
  const { taught = "", replies, model, revision } = apps.find((each) => each.app === app) ?? {};
  const learned = JSON.stringify([replies, model, revision]);
  for (const panel of panels)
    if (taught !== lastTaught || (learned !== lastLearned && !panel.touched)) panel.outdate();
  if (taught !== lastTaught) ghost.hide();
  [lastLearned, lastTaught] = [learned, taught];
  requestDrafts(panels);
}

/** Turns the page. With unpublished replies on it, that takes a second press. */
function nextPage() {
  const selectors = selectorsFrom(stored);
  const next = document.querySelector(selectors.nextPage);
  const unpublished = readCards().flatMap(({ card, key }) => {
    const box = replyBox(card, selectors);
    const text = box ? textIn(box) : "";
    return text.trim() && !learning.isLeaving(key, text) ? [key + text] : [];
  });
  if (!(next instanceof HTMLElement)) {
    notices.show("That was the last review, and no Next button was found.");
  } else if (unpublished.length && warnedAbout !== unpublished.join()) {
    warnedAbout = unpublished.join();
    notices.show(
      `Not published on this page: ${unpublished.length}. Press again to turn it. ` +
        "Each text comes back with its review.",
    );
  } else {
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    next.click();
    return true;
  }
  return false;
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

/** @param {EventTarget | null} target */
function boxAround(target) {
  const read = readCards().find(({ card }) => target instanceof Node && card.contains(target));
  const box = read && replyBox(read.card, selectorsFrom(stored));
  return read && box && seen.appId === currentAppId() ? { ...read, box } : undefined;
}

/** @param {Event} event */
function onInput({ target, isTrusted }) {
  const panel = entryAround(target)?.panel;
  panel?.count();
  const found = isTrusted && boxAround(target);
  if (!found) return;
  if (panel) panel.touched = true;
  owners.set(found.box, found.key);
  unfinished.set(found.key, textIn(found.box));
}

/** @param {MouseEvent} event */
function onClick({ target }) {
  const publish = target instanceof Element && target.closest(selectorsFrom(stored).publishButton);
  const disabled = ":disabled, [aria-disabled=true]";
  if (!publish || publish.matches(disabled) || publish.querySelector(disabled)) return;
  const found = boxAround(target);
  if (!app || !found) return;
  const offered = entryAround(target)?.panel.offered ?? [];
  const { key, review, reply, box } = found;
  learning.onPublish(key, { app, review, text: textIn(box), offered }, reply);
  schedule();
}

/**
 * @param {Read} read
 * @param {string} appId
 * @param {string} app
 */
function attach(read, appId, app) {
  const panel = new Panel(connection, app, read.review, {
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
    read.card.scrollIntoView({ block: "center" });
  };
  /** @type {Shown} */
  const entry = { ...read, appId, app, panel, focus };
  panel.onChange = updateDrafts;
  read.card.append(panel.host);
  shown.set(read.card, entry);
  panel.count();
}
