// Sends a reply to the history once it is published. It waits in the browser's storage, so that it
// outlives its card, its page and a server that is down.

/**
 * @import { Review, Server } from "./shared/client.js"
 * @typedef {{ app: string, review: Review, text: string, offered: string[] }} Reply
 * @typedef {{ reply: Reply, page: string, at: number, before: string,
 *   state: "pressed" | "doubtful" | "published" }} Pending
 */

const PENDING = "pending:";
// If Publish has done nothing by then, only the page's showing the reply proves that it worked.
const SETTLE_MS = 4000;
const DOUBTFUL_MS = 86_400_000;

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
   * @param {(key: string, problem?: string) => void} onEnd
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
    if (reply.text.trim())
      this.#keep(key, {
        reply,
        before: collapse(shown),
        page: this.#page,
        at: Date.now(),
        state: "pressed",
      });
  }

  /**
   * Tells whether Publish was pressed for this text, and has not failed.
   * @param {string} key
   * @param {string} text
   */
  isLeaving(key, text) {
    /** @type {Pending | undefined} */
    const pending = this.#stored[PENDING + key];
    return pending?.reply.text === text && pending.state !== "doubtful";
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
    const pending = this.#stored[PENDING + key];
    const [card, age] = [collapse(cards.get(key) ?? ""), Date.now() - pending.at];
    let { state } = pending;
    // Another tab's card may still be there, and that tab has until then to say so.
    const ours = pending.page === this.#page || age > 2 * SETTLE_MS;
    if (card.includes(collapse(pending.reply.text)) && card !== pending.before) state = "published";
    else if (state === "pressed" && ours && !cards.has(key)) state = "published";
    else if (state === "pressed" && ours && age > SETTLE_MS) state = "doubtful";
    if (state !== pending.state) this.#keep(key, { ...pending, state });
    if (state === "published") this.#send(key, pending);
    if (state === "doubtful" && age > DOUBTFUL_MS) this.#keep(key, undefined);
    return state === "pressed";
  }

  /**
   * @param {string} key
   * @param {Pending} pending
   */
  #send(key, { reply, at }) {
    if (this.#sending.has(key) || this.#server.state.phase !== "ready") return;
    this.#sending.add(key);
    this.#server.ask({ type: "learn", ...reply }, (answer) => {
      this.#sending.delete(key);
      if (answer.type === "error" && this.#server.state.phase !== "ready") return;
      if (this.#stored[PENDING + key]?.at === at) this.#keep(key, undefined);
      this.#onEnd(key, answer.type === "error" ? answer.message : undefined);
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
