// What the bar offers besides the choice of app.
import { button, copyButton, element } from "./dom.js";
import { KEYS } from "./keys.js";
import { outline } from "./outline.js";

/** @import { Link } from "./link.js" */

// Cards arrive late, so an empty page is not reported at once.
const PATIENCE_MS = 4000;
const SAID_MS = 6000;

export class Notices {
  #learn = element("div");
  #said = element("div", { role: "status" });
  #rescue = element("div");
  #keys = element("details", {}, element("summary", {}, "Keys"), KEYS, ". Tab takes grey text.");
  parts = [this.#learn, this.#said, this.#rescue, this.#keys];
  /** @type {number | undefined} */
  #patience;
  /** @type {number | undefined} */
  #fading;

  /** @param {string} text */
  say(text) {
    this.#said.textContent = text;
    clearTimeout(this.#fading);
    this.#fading = window.setTimeout(() => (this.#said.textContent = ""), SAID_MS);
  }

  /**
   * @param {number} count
   * @param {() => void} learn
   */
  offerLearning(count, learn) {
    const label = `Learn ${count === 1 ? "the reply" : `the ${count} replies`} on this page`;
    if (!count) this.#learn.replaceChildren();
    else if (this.#learn.textContent !== label)
      this.#learn.replaceChildren(button(label, () => {}));
    this.#learn.onclick = learn;
  }

  /**
   * @param {boolean} nothingFound
   * @param {Link} link
   */
  offerRescue(nothingFound, link) {
    if (!nothingFound) {
      clearTimeout(this.#patience);
      this.#patience = undefined;
      this.#rescue.replaceChildren();
      return;
    }
    this.#patience ??= window.setTimeout(() => {
      this.#rescue.append(
        "No review was found on this page. If you can see one, the Console has changed: select " +
          "its text and right-click to draft a reply, or set new selectors.",
        copyButton("Copy page outline", outline),
        button("Set selectors", () => link.send({ type: "options" })),
      );
    }, PATIENCE_MS);
  }
}
