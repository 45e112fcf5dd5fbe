// The bar's notices and buttons, below the choice of app.
import { button, copyButton, element } from "./shared/dom.js";
import { KEYS } from "./keys.js";
import { outline } from "./outline.js";

/** @import { Connection } from "./connection.js" */

// Cards arrive late, so an empty page is not reported at once.
const EMPTY_PAGE_MS = 4000;
const MESSAGE_MS = 6000;

export class Notices {
  #learn = element("div");
  #message = element("div", { role: "status" });
  #help = element("div");
  #keys = element("details", {}, element("summary", {}, "Keys"), KEYS, ". Tab accepts grey text.");
  parts = [this.#learn, this.#message, this.#help, this.#keys];
  /** @type {number | undefined} */
  #helpTimer;
  /** @type {number | undefined} */
  #messageTimer;

  /** @param {string} text */
  show(text) {
    this.#message.textContent = text;
    clearTimeout(this.#messageTimer);
    this.#messageTimer = window.setTimeout(() => (this.#message.textContent = ""), MESSAGE_MS);
  }

  /**
   * @param {number} count
   * @param {() => void} learn
   */
  offerToLearn(count, learn) {
    const label = `Learn ${count === 1 ? "the reply" : `the ${count} replies`} on this page`;
    if (!count) this.#learn.replaceChildren();
    else if (this.#learn.textContent !== label)
      this.#learn.replaceChildren(button(label, () => {}));
    this.#learn.onclick = learn;
  }

  /**
   * @param {boolean} nothingFound
   * @param {Connection} connection
   */
  offerHelp(nothingFound, connection) {
    if (!nothingFound) {
      clearTimeout(this.#helpTimer);
      this.#helpTimer = undefined;
      this.#help.replaceChildren();
      return;
    }
    this.#helpTimer ??= window.setTimeout(() => {
      this.#help.append(
        "No review was found on this page. If you can see one, the Console has changed: select " +
          "its text and right-click to draft a reply, or set new selectors.",
        copyButton("Copy page outline", outline),
        button("Set selectors", () => connection.send({ type: "options" })),
      );
    }, EMPTY_PAGE_MS);
  }
}
