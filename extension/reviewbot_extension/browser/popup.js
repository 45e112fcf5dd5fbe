// The popup: it shows the connection and each app's model, and pairs by a code.
import { PHASE_MESSAGES, WRONG_CODE } from "./page/shared/client.js";
import { button, element } from "./page/shared/dom.js";
import { Connection } from "./page/connection.js";

/** @import { App } from "./page/shared/client.js" */

const DAY_MS = 86_400_000;

const form = document.forms[0];
const inbox = button("Open the inbox", () => connection.send({ type: "inbox" }), { hidden: "" });
form.before(inbox);
let tried = false;
const connection = new Connection(() => {
  const { phase, apps } = connection.state;
  const message = phase === "ready" ? "Connected." : PHASE_MESSAGES[phase];
  document
    .querySelector("p")
    ?.replaceChildren(tried && phase === "unpaired" ? WRONG_CODE : message);
  document.querySelector("ul")?.replaceChildren(...apps.map(appView));
  if (phase !== "connecting") form.hidden = phase === "ready";
  inbox.hidden = phase !== "ready";
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.port.value) await chrome.storage.local.set({ port: Number(form.port.value) });
  connection.send({ type: "pair", code: form.code.value });
  form.code.value = "";
  tried = true;
});

/** @param {App} app */
function appView({ name, replies, trained }) {
  const days = Math.round(((trained ?? 0) - Date.now()) / DAY_MS);
  const age = new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(days, "day");
  const model = trained ? `model trained ${age}` : "no model yet";
  return element("li", {}, element("b", {}, name), `: ${replies} replies, ${model}`);
}
