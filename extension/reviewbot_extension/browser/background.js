// Owns the socket, which a content script may not open, and relays for each page.
import { Client } from "./client.js";

/** @type {Set<chrome.runtime.Port>} */
const pages = new Set();

const client = new Client(
  async () => (await fetch(chrome.runtime.getURL("pairing.json"), { cache: "no-store" })).json(),
  (state) => pages.forEach((page) => page.postMessage({ type: "state", state })),
);

chrome.runtime.onConnect.addListener((page) => {
  /** @type {Map<number, () => void>} */
  const cancels = new Map();
  pages.add(page);
  page.postMessage({ type: "state", state: client.state });
  client.start();

  page.onMessage.addListener((/** @type {import("./page/link.js").ToWorker} */ message) => {
    if (message.type === "ask") {
      const { id, request } = message;
      const cancel = client.ask(request, (answer) => {
        if (answer.type !== "draft") cancels.delete(id);
        page.postMessage({ type: "answer", id, answer });
      });
      cancels.set(id, cancel);
    } else if (message.type === "cancel") {
      cancels.get(message.id)?.();
      cancels.delete(message.id);
    } else {
      void chrome.runtime.openOptionsPage();
    }
  });

  page.onDisconnect.addListener(() => {
    pages.delete(page);
    cancels.forEach((cancel) => cancel());
    if (pages.size === 0) client.stop();
  });
});

chrome.runtime.onInstalled.addListener(async () => {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "draft",
    title: "Draft a reply with reviewbot",
    contexts: ["selection"],
  });
});

chrome.contextMenus.onClicked.addListener(async ({ selectionText }) => {
  // Through storage, so that the text is not left in the browser's history.
  const key = crypto.randomUUID();
  await chrome.storage.session.set({ [key]: selectionText });
  await chrome.windows.create({
    url: `selection.html#${key}`,
    type: "popup",
    width: 620,
    height: 680,
  });
});
