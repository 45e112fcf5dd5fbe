// Keeps what is typed for a review, since the Console forgets it when the page turns or reloads.

/** @import { Review } from "./shared/client.js" */

export const TYPED = "typed:";
const KEPT_MS = 14 * 86_400_000;

/**
 * @param {string} appId
 * @param {Review} review
 */
export const reviewKey = (appId, { author, rating, text }) =>
  JSON.stringify([appId, author, rating, text]);

export class Unfinished {
  #stored;

  /** @param {Record<string, any>} stored the extension's local storage */
  constructor(stored) {
    this.#stored = stored;
    const own = Object.keys(stored).filter((key) => key.startsWith(TYPED));
    void chrome.storage.local.remove(own.filter((key) => Date.now() - stored[key].at > KEPT_MS));
  }

  /**
   * @param {string} key
   * @returns {string}
   */
  get(key) {
    return this.#stored[TYPED + key]?.text ?? "";
  }

  /**
   * @param {string} key
   * @param {string} text
   */
  set(key, text) {
    if (text === this.get(key) || !chrome.runtime?.id) return;
    const value = (this.#stored[TYPED + key] = { text, at: Date.now() });
    if (text) void chrome.storage.local.set({ [TYPED + key]: value });
    else void chrome.storage.local.remove(TYPED + key);
  }
}
