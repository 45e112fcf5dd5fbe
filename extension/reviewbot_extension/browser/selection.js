// Drafts for text that was selected on any page.
import { Bar } from "./page/bar.js";
import { Connection } from "./page/connection.js";
import { Panel } from "./page/shared/panel.js";
import { watchStorage } from "./page/storage.js";

const form = document.forms[0];
const key = location.hash.slice(1);
form.text.value = (await chrome.storage.session.get(key))[key] ?? "";
void chrome.storage.session.remove(key);

const bar = new Bar();
let dismiss = () => {};
const stored = await watchStorage(() => refresh());
const connection = new Connection(refresh);
document.body.append(bar.host);
form.addEventListener("change", refresh);

function refresh() {
  dismiss();
  const app = bar.update(connection, stored, "selection");
  const review = {
    text: form.text.value.trim(),
    rating: Number(form.rating.value) || null,
    author: "",
  };
  if (!app || !review.text || connection.state.phase !== "ready") return;
  const panel = new Panel(connection, app, review);
  form.after(panel.host);
  panel.ask();
  dismiss = () => panel.remove();
}
