// Shows the connection's state, and lets the user choose the app that the drafts are for.
import { PHASE_MESSAGES } from "./shared/client.js";
import { element, shadowHost } from "./shared/dom.js";

/** @import { Connection } from "./connection.js" */

const ANOTHER = " another";

export class Bar {
  #message = element("span", { role: "status" });
  #choice = element("select", { "aria-label": "App to draft as" });
  /** Holds the page's other notices. */
  extra = element("div", { class: "extra" });
  host = shadowHost(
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
   * @param {Connection} connection
   * @param {Record<string, unknown>} stored the extension's local storage
   * @param {string} scope the Console's id for the app, or "selection"; each has its own choice
   * @returns {string | undefined} the app to draft as
   */
  update(connection, stored, scope) {
    const key = `app:${scope}`;
    const { phase, apps } = connection.state;
    const chosen = apps.find(({ app }) => app === stored[key]) ?? onlyApp(connection, stored, key);
    if (chosen && stored[key] !== chosen.app) void chrome.storage.local.set({ [key]: chosen.app });
    let message = chosen ? "Drafting as" : "Which app is this?";
    if (connection.orphaned) message = "The extension was updated. Reload this page.";
    else if (phase !== "ready") message = PHASE_MESSAGES[phase];
    else if (chosen && !chosen.replies) message = "Starter replies for";
    this.#choice.onchange = () => this.#choose(connection, key);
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
    // Drafts stay visible while the server is disconnected.
    return phase === "ready" ? chosen?.app : /** @type {string | undefined} */ (stored[key]);
  }

  /**
   * @param {Connection} connection
   * @param {string} key
   */
  #choose(connection, key) {
    const isNew = this.#choice.value === ANOTHER;
    const app = isNew
      ? prompt("Its package name, such as com.example.app")?.trim()
      : this.#choice.value;
    if (!app) return;
    if (!isNew) return void chrome.storage.local.set({ [key]: app });
    connection.ask({ type: "add_app", app }, (answer) => {
      if (answer.type === "error") this.#message.textContent = "That is not a package name.";
      else void chrome.storage.local.set({ [key]: app });
    });
  }
}

/**
 * Returns the database's only app, unless it was already chosen for another app in the Console.
 * @param {Connection} connection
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
