// The connection, each app with its model's age, and pairing by code.
import { TROUBLE } from "./client.js";
import { element } from "./page/dom.js";
import { Link } from "./page/link.js";

/** @import { App } from "./client.js" */

const DAY_MS = 86_400_000;

const form = document.forms[0];
const link = new Link(() => {
  const { phase, apps } = link.state;
  document.querySelector("p")?.replaceChildren(phase === "ready" ? "Connected." : TROUBLE[phase]);
  document.querySelector("ul")?.replaceChildren(...apps.map(appView));
  if (phase !== "connecting") form.hidden = phase === "ready";
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.port.value) await chrome.storage.local.set({ port: Number(form.port.value) });
  link.send({ type: "pair", code: form.code.value });
  form.code.value = "";
});

/** @param {App} app */
function appView({ name, replies, trained }) {
  const days = Math.round(((trained ?? 0) - Date.now()) / DAY_MS);
  const age = new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(days, "day");
  const model = trained ? `model trained ${age}` : "no model yet";
  return element("li", {}, element("b", {}, name), `: ${replies} replies, ${model}`);
}
