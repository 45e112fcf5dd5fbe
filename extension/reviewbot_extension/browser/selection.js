// Drafts for text that was selected on any page.
import { Bar } from "./page/bar.js";
import { boundApp } from "./page/binding.js";
import { Connection } from "./page/connection.js";
import { Panel } from "./page/shared/panel.js";
import { watchStorage } from "./page/storage.js";

const form = document.forms[0];
const key = location.hash.slice(1);
const session = await chrome.storage.session.get(key);
const { text = "", appId = "" } = /** @type {Record<string, string>} */ (session[key] ?? {});
form.text.value = text;
void chrome.storage.session.remove(key);

/** @type {string | undefined} for this window alone */
let chosen;
let [dismiss, drafted] = [() => {}, ""];
const stored = await watchStorage(() => refresh());
const connection = new Connection(refresh);
const bar = new Bar(connection, (app) => ((chosen = app), refresh()));
form.before(bar.host);
form.addEventListener("change", refresh);

function refresh() {
  const { apps, phase } = connection.state;
  // Text from a Console page is for that page's app, and from elsewhere for the only one.
  const only = apps.length === 1 ? apps[0] : undefined;
  const app = chosen ?? (appId ? boundApp(apps, stored, appId, "") : only)?.app;
  bar.update(app);
  const review = {
    text: form.text.value.trim(),
    rating: Number(form.rating.value) || null,
    author: "",
  };
  const wanted = JSON.stringify([app, review, phase]);
  if (wanted === drafted) return;
  drafted = wanted;
  dismiss();
  if (!app || !review.text || phase !== "ready") return;
  const panel = new Panel(connection, app, review);
  form.after(panel.host);
  panel.ask();
  dismiss = () => panel.remove();
}
