// Says how the connection stands and which app the drafts speak for, and lets that be changed.
import { TROUBLE } from "../client.js";
import { element, island } from "./dom.js";

/** @import { Link } from "./link.js" */

const ANOTHER = " another";

export class Bar {
  #message = element("span", { role: "status" });
  #choice = element("select", { "aria-label": "App to draft as" });
  /** For whatever else the page has to say. */
  extra = element("div", { class: "extra" });
  host = island(
    "reviewbot-bar",
    element(
      "details",
      { class: "bar", open: "" },
      element("summary", {}, "reviewbot"),
      element("div", {}, this.#message, this.#choice),
      this.extra,
    ),
  );
  #shown = "";

  /**
   * @param {Link} link
   * @param {Record<string, unknown>} stored the extension's local storage
   * @param {string} place what the choice of app is remembered for
   * @returns {string | undefined} the app to draft as
   */
  update(link, stored, place) {
    const key = `app:${place}`;
    const { phase, apps } = link.state;
    const chosen = apps.find(({ app }) => app === stored[key]) ?? onlyApp(link, stored, key);
    if (chosen && stored[key] !== chosen.app) void chrome.storage.local.set({ [key]: chosen.app });
    let message = chosen ? "Drafting as" : "Which app is this?";
    if (link.orphaned) message = "The extension was updated. Reload this page.";
    else if (phase !== "ready") message = TROUBLE[phase];
    else if (chosen && !chosen.replies) message = "Starter replies for";
    this.#choice.onchange = () => this.#choose(link, key);
    this.host.style.colorScheme = isDark() ? "dark" : "light";

    // Redrawing would close the list under the pointer.
    const shown = JSON.stringify([message, apps.map(({ name }) => name), chosen?.app]);
    if (shown !== this.#shown) {
      this.#shown = shown;
      this.#message.textContent = message;
      this.#choice.hidden = !apps.length;
      this.#choice.replaceChildren(
        ...(chosen ? [] : [element("option", { value: "" }, "Choose…")]),
        ...apps.map(({ app, name }) => element("option", { value: app }, name)),
        element("option", { value: ANOTHER }, "Another app…"),
      );
    }
    if (this.#choice.value !== chosen?.app) this.#choice.value = chosen?.app ?? "";
    // Drafts that are on show stay while the server is away.
    return phase === "ready" ? chosen?.app : /** @type {string | undefined} */ (stored[key]);
  }

  /**
   * @param {Link} link
   * @param {string} key
   */
  #choose(link, key) {
    const isNew = this.#choice.value === ANOTHER;
    const app = isNew
      ? prompt("Its package name, such as com.example.app")?.trim()
      : this.#choice.value;
    if (!app) return;
    if (!isNew) return void chrome.storage.local.set({ [key]: app });
    link.ask({ type: "add_app", app }, (answer) => {
      if (answer.type === "error") this.#message.textContent = "That is not a package name.";
      else void chrome.storage.local.set({ [key]: app });
    });
  }
}

/**
 * The store's one app, unless another app in the Console has taken it already.
 * @param {Link} link
 * @param {Record<string, unknown>} stored
 * @param {string} key
 */
function onlyApp({ state: { apps } }, stored, key) {
  const others = Object.keys(stored).filter((other) => /^app:\d/.test(other) && other !== key);
  const taken = /^app:\d/.test(key) && others.some((other) => stored[other] === apps[0]?.app);
  const gone = stored[key] !== undefined && stored[key] !== "default";
  return apps.length === 1 && !taken && !gone ? apps[0] : undefined;
}

function isDark() {
  return Number(getComputedStyle(document.body).color.match(/\d+/g)?.[1]) > 140;
}
