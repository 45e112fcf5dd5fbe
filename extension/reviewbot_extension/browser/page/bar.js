// Says how the connection stands and which app the drafts speak for, and lets that be changed.
import { element, island } from "./dom.js";

/** @import { Link } from "./link.js" */

const TROUBLE = {
  connecting: "Connecting…",
  offline: "The server is not running. Start it with: reviewbot serve",
  unpaired: "This extension is not paired with the server. Run: reviewbot extension",
  "other-version":
    "The server is of another version. Run reviewbot extension, reload the extension, " +
    "and restart reviewbot serve.",
};

export class Bar {
  #message = element("span", { role: "status" });
  #choice = element("select", { "aria-label": "App to draft as" });
  /** For whatever else the page has to say. */
  extra = element("div", { class: "extra" });
  host = island(
    "reviewbot-bar",
    element(
      "div",
      { class: "bar" },
      element("b", {}, "reviewbot"),
      this.#message,
      this.#choice,
      this.extra,
    ),
  );
  #key = "";
  #shown = "";

  constructor() {
    this.#choice.addEventListener("change", () => {
      void chrome.storage.local.set({ [this.#key]: this.#choice.value });
    });
  }

  /**
   * @param {Link} link
   * @param {Record<string, unknown>} stored the extension's local storage
   * @param {string} place what the choice of app is remembered for
   * @returns {string | undefined} the app to draft as
   */
  update(link, stored, place) {
    this.#key = `app:${place}`;
    const { phase, apps } = link.state;
    const chosen =
      apps.find(({ app }) => app === stored[this.#key]) ??
      (apps.length === 1 ? apps[0] : undefined);
    let message = chosen ? "Drafting as" : "Which app is this?";
    if (link.orphaned) message = "The extension was updated. Reload this page.";
    else if (phase !== "ready") message = TROUBLE[phase];
    else if (chosen && !chosen.replies) message = "Starter replies for";

    // Redrawing would close the list under the pointer.
    const shown = JSON.stringify([message, apps, chosen]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      this.#message.textContent = message;
      this.#choice.hidden = !apps.length;
      this.#choice.replaceChildren(
        ...(chosen ? [] : [new Option("Choose…", "")]),
        ...apps.map(({ app, name }) => new Option(name, app)),
      );
      this.#choice.value = chosen?.app ?? "";
    }
    return chosen?.app;
  }
}
