// Offers to learn the replies that a page shows, after a preview and with an undo.
import { messageOf, resultOf } from "./shared/client.js";
import { button, element } from "./shared/dom.js";

/**
 * @import { Review, Server } from "./shared/client.js"
 * @typedef {{ key: string, review: Review, text: string }} Shown
 */

const MAX_BYTES = 50_000; // of one request

export class OldReplies {
  offer = element("span");
  preview = element("div", { class: "wide" });
  /** @type {Set<string>} the keys of those that were learned in this tab */
  learned = new Set();
  #page = "";
  #server;
  #onChange;

  /**
   * @param {Server} server
   * @param {() => void} onChange
   */
  constructor(server, onChange) {
    this.#server = server;
    this.#onChange = onChange;
  }

  /**
   * @param {string} app
   * @param {Shown[]} replies
   */
  update(app, replies) {
    const page = JSON.stringify([app, replies.map(({ key }) => key)]);
    if (page !== this.#page && this.preview.querySelector("textarea"))
      this.preview.replaceChildren();
    this.#page = page;
    const unknown = replies.filter(({ key, review }) => review.rating && !this.learned.has(key));
    const label = `Learn ${unknown.length === 1 ? "the reply" : `the ${unknown.length} replies`} on this page`;
    if (!unknown.length) this.offer.replaceChildren();
    else if (this.offer.textContent !== label) this.offer.replaceChildren(button(label, () => {}));
    this.offer.onclick = () => this.#showPreview(app, unknown);
  }

  /**
   * @param {string} app
   * @param {Shown[]} replies
   */
  #showPreview(app, replies) {
    const boxes = replies.map(({ text }) => element("textarea", { rows: "2", dir: "auto" }, text));
    const edited = () =>
      replies.map((each, n) => ({ ...each, text: boxes[n].value.trim() })).filter((r) => r.text);
    this.preview.replaceChildren(
      "These will be learned as they stand here. Empty one to leave it out.",
      ...replies.map(({ review }, n) =>
        element("label", {}, element("div", {}, `To ${review.author}`), boxes[n]),
      ),
      button("Learn these", () => this.#attempt(() => this.#learn(app, edited()))),
      button("Cancel", () => this.preview.replaceChildren()),
    );
  }

  /**
   * @param {string} app
   * @param {Shown[]} replies
   */
  async #learn(app, replies) {
    /** @type {number[]} */
    const imports = [];
    for (const part of inParts(replies.map(({ review, text }) => ({ review, text })))) {
      const { number } = await resultOf(this.#server, { type: "learn_all", app, replies: part });
      if (number) imports.unshift(number);
    }
    for (const { key } of replies) this.learned.add(key);
    const undo = async () => {
      for (const number of imports) await resultOf(this.#server, { type: "unimport", number });
      for (const { key } of replies) this.learned.delete(key);
      this.preview.replaceChildren("Undone.");
    };
    if (!imports.length) this.preview.replaceChildren("None of them was new.");
    else
      this.preview.replaceChildren(
        "Learned. ",
        button("Undo", () => this.#attempt(undo)),
      );
  }

  /** @param {() => Promise<void>} action */
  async #attempt(action) {
    await action().catch((error) => this.preview.append(element("div", {}, messageOf(error))));
    this.#onChange();
  }
}

/**
 * @template Item
 * @param {Item[]} items
 */
function* inParts(items) {
  /** @type {Item[]} */
  let part = [];
  for (const item of items) {
    if (part.length && new Blob([JSON.stringify([...part, item])]).size > MAX_BYTES) {
      yield part;
      part = [];
    }
    part.push(item);
  }
  if (part.length) yield part;
}
