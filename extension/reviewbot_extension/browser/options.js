// The options page, where the Console's selectors can be overridden.
import { element } from "./page/shared/dom.js";
import { DEFAULTS, isSelector, selectorsFrom } from "./page/selectors.js";

/** @type {Record<keyof typeof DEFAULTS, string>} */
const LABELS = {
  card: "Card of one review",
  body: "Review text",
  author: "Author",
  starLabel: "Element whose aria-label gives the stars",
  filledStar: "One filled star",
  version: "App version",
  translation: "Banner of a translated review",
  publishButton: "Publish button",
  nextPage: "Next page button (outside the card)",
  appName: "Element whose aria-label names the app (outside the card)",
  publishedReply: "Published reply",
  replyBox: "Reply box",
};

const current = selectorsFrom(await chrome.storage.local.get());
const names = /** @type {(keyof typeof DEFAULTS)[]} */ (Object.keys(DEFAULTS));
const inputs = names.map((name) => {
  const value = current[name] === DEFAULTS[name] ? "" : current[name];
  return element("input", { name, value, placeholder: DEFAULTS[name], spellcheck: "false" });
});
const note = element("p", { role: "status" });
const form = document.forms[0];
form.append(
  ...names.map((name, index) => element("label", {}, LABELS[name], inputs[index])),
  element("button", {}, "Save"),
  note,
);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const filled = inputs.filter((input) => input.value.trim());
  const invalid = filled.find((input) => !isSelector(input.value));
  if (invalid) {
    note.textContent = `Not saved: ${invalid.value} is not a CSS selector.`;
    invalid.focus();
    return;
  }
  const selectors = Object.fromEntries(filled.map(({ name, value }) => [name, value.trim()]));
  await chrome.storage.local.set({ selectors });
  note.textContent = "Saved. Open Console tabs use these at once.";
});
