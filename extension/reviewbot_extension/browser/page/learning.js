// Sends a reply to the history once it is published. It waits in the browser's storage, so that it
// outlives its card, its page and a server that is down.

/**
 * @import { Review, Server } from "./shared/client.js"
 * @typedef {{ app: string, review: Review, text: string, offered: string[] }} Reply
 * @typedef {"pressed" | "doubtful" | "gone" | "shown"} Sign
 *   Publish was pressed; then nothing happened, or the card went, or it shows the reply
 * @typedef {{ reply: Reply, before: string, page: string, at: number, sign: Sign,
 *   learned: boolean }} Pending
 */

const PENDING = "pending:";
const USUAL_MS = 1000; // that a Publish takes
// If Publish has done nothing by then, only the page's showing the reply proves that it worked.
const SETTLE_MS = 4000;
const KEPT_MS = 7 * 86_400_000;

/** @param {string} text */
const collapse = (text) =>
  text
    .replace(/<[^<>]*>/g, "")
    .replace(/\s+/g, " ")
    .trim();

export class Learning {
  #page = crypto.randomUUID();
  /** @type {Set<string>} */
  #sending = new Set();
  #server;
  #stored;
  #onEnd;

  /**
   * @param {Server} server
   * @param {Record<string, any>} stored the extension's local storage
   * @param {(key: string, message: string) => void} onEnd
   */
  constructor(server, stored, onEnd) {
    this.#server = server;
    this.#stored = stored;
    this.#onEnd = onEnd;
  }

  /**
   * @param {string} key the review's
   * @param {Reply} reply
   * @param {string} shown the published reply that it corrects, or ""
   */
  onPublish(key, reply, shown) {
    if (!reply.text.trim()) return;
    const about = { before: collapse(shown), page: this.#page, at: Date.now() };
    this.#keep(key, { reply, ...about, sign: "pressed", learned: false });
  }

  /**
   * Tells whether Publish was pressed for this text a moment ago.
   * @param {string} key
   * @param {string} text
   */
  isLeaving(key, text) {
    /** @type {Pending | undefined} */
    const pending = this.#stored[PENDING + key];
    return pending?.reply.text === text && Date.now() - pending.at < USUAL_MS;
  }

  /**
   * @param {Map<string, string>} cards the published reply of each, or "", by its review's key
   * @returns {boolean} whether to look again soon
   */
  check(cards) {
    const keys = Object.keys(this.#stored).filter((key) => key.startsWith(PENDING));
    return keys.map((key) => this.#settle(key.slice(PENDING.length), cards)).some(Boolean);
  }

  /**
   * @param {string} key
   * @param {Map<string, string>} cards
   */
  #settle(key, cards) {
    /** @type {Pending} */
    let pending = this.#stored[PENDING + key];
    const sign = this.#signOf(pending, cards.get(key), cards.size);
    if (sign !== pending.sign) this.#keep(key, (pending = { ...pending, sign }));
    const published = sign === "shown" || sign === "gone";
    if (published !== pending.learned) this.#send(key, pending);
    else if (sign === "shown" || Date.now() - pending.at > KEPT_MS) this.#keep(key, undefined);
    return sign === "pressed" || (sign === "gone" && cards.has(key));
  }

  /**
   * @param {Pending} pending
   * @param {string | undefined} card its review's published reply, if that review is on the page
   * @param {number} count of the page's cards
   * @returns {Sign}
   */
  #signOf({ reply, before, page, at, sign }, card, count) {
    const [shown, age] = [collapse(card ?? ""), Date.now() - at];
    if (sign === "shown" || (shown.includes(collapse(reply.text)) && shown !== before))
      return "shown";
    // Another tab may still have the card, and an empty list may only be loading.
    const certainAfter = page !== this.#page ? 2 * SETTLE_MS : count ? 0 : SETTLE_MS;
    if (card === undefined) return sign === "pressed" && age >= certainAfter ? "gone" : sign;
    return age > SETTLE_MS && (sign === "pressed" || !shown) ? "doubtful" : sign;
  }

  /**
   * Learns it or, if its review has come back with no reply, takes that back.
   * @param {string} key
   * @param {Pending} pending
   */
  #send(key, { reply, at, learned }) {
    if (this.#sending.has(key) || this.#server.state.phase !== "ready") return;
    this.#sending.add(key);
    this.#server.ask({ type: learned ? "unlearn" : "learn", ...reply }, (answer) => {
      this.#sending.delete(key);
      const [failed, now] = [answer.type === "error", this.#stored[PENDING + key]];
      if (failed && this.#server.state.phase !== "ready") return;
      if (now?.at === at) this.#keep(key, failed ? undefined : { ...now, learned: !learned });
      const done = learned
        ? `The reply to ${reply.review.author} does not show as published.`
        : "Learned.";
      this.#onEnd(key, answer.type === "error" ? answer.message : done);
    });
  }

  /**
   * @param {string} key
   * @param {Pending | undefined} pending
   */
  #keep(key, pending) {
    if (pending) this.#stored[PENDING + key] = pending;
    else delete this.#stored[PENDING + key];
    if (!chrome.runtime?.id) return;
    if (pending) void chrome.storage.local.set({ [PENDING + key]: pending });
    else void chrome.storage.local.remove(PENDING + key);
  }
}
