// Sends a reply to the history once the page shows it as published, and never before.

/**
 * @import { Review, Server } from "./shared/client.js"
 * @typedef {{ app: string, review: Review, text: string, offered?: string[] }} Reply
 */

/** @param {string} text */
const collapseSpaces = (text) => text.replace(/\s+/g, " ").trim();

/** @param {Reply} reply */
const keyOf = ({ app, review }) => JSON.stringify([app, review]);

export class Learning {
  /** @type {Map<string, Reply>} those whose Publish was pressed */
  #pressed = new Map();
  /** @type {Set<Reply>} published, and waiting for the server */
  #unsent = new Set();
  /** @type {Set<string>} */
  #learned = new Set();
  #server;
  #onEnd;

  /**
   * @param {Server} server
   * @param {(problem?: string) => void} onEnd
   */
  constructor(server, onEnd) {
    this.#server = server;
    this.#onEnd = onEnd;
  }

  /** @param {Reply} reply */
  onPublish(reply) {
    if (reply.text.trim()) this.#pressed.set(keyOf(reply), reply);
  }

  /**
   * @param {Reply[]} shown the replies that the page shows
   * @returns {Reply[]} those that were not learned in this tab
   */
  onReplies(shown) {
    for (const published of shown) {
      const reply = this.#pressed.get(keyOf(published));
      if (!reply || !collapseSpaces(published.text).includes(collapseSpaces(reply.text))) continue;
      this.#pressed.delete(keyOf(published));
      this.learn([reply]);
    }
    this.learn([]);
    return shown.filter((reply) => reply.review.rating && !this.#learned.has(keyOf(reply)));
  }

  /** @param {Reply[]} replies */
  learn(replies) {
    for (const reply of replies) {
      this.#learned.add(keyOf(reply));
      this.#unsent.add(reply);
    }
    for (const reply of this.#server.state.phase === "ready" ? [...this.#unsent] : []) {
      this.#unsent.delete(reply);
      this.#server.ask({ type: "learn", ...reply }, (answer) => {
        if (answer.type !== "error") this.#onEnd();
        else if (this.#server.state.phase !== "ready") this.#unsent.add(reply);
        else this.#onEnd(answer.message);
      });
    }
  }
}
