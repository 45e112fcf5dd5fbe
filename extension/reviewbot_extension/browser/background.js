// Owns the socket, which a content script may not open, and relays each page's messages.
import { Client, isLast, resultOf } from "./page/shared/client.js";
import { consoleAppIn } from "./page/binding.js";
import { BUILD } from "./page/build.js";

const DEFAULT_PORT = 8731;

/** @type {Set<chrome.runtime.Port>} */
const pages = new Set();

/** @type {string | undefined} typed into the popup, and tried once */
let code;

/** @param {string} name */
const read = (name) => fetch(chrome.runtime.getURL(name), { cache: "no-store" });

const client = new Client(pairing, (state) => {
  pages.forEach((page) => page.postMessage({ type: "state", state }));
  if (state.phase === "unpaired") void chrome.storage.local.remove("token");
  if (state.phase === "ready" || state.phase === "other-version") void reloadIfUpgraded();
});
client.onToken = (/** @type {string} */ token) => void chrome.storage.local.set({ token });

/** Reads the port and token. The popup's pairing overrides pairing.json, which a zip lacks. */
async function pairing() {
  const fromFile = await read("pairing.json").then(
    (file) => file.json(),
    () => ({}),
  );
  const fromPopup = await chrome.storage.local.get(["port", "token"]);
  const attempt = { port: DEFAULT_PORT, ...fromFile, ...fromPopup, code };
  code = undefined;
  return attempt;
}

async function reloadIfUpgraded() {
  const onDisk = await (await read("page/build.js")).text();
  if (!onDisk.includes(`"${BUILD}"`)) chrome.runtime.reload();
}

async function openInbox() {
  const [{ port }, { code }] = await Promise.all([pairing(), resultOf(client, { type: "code" })]);
  await chrome.tabs.create({ url: `http://127.0.0.1:${port}/inbox/#${code}` });
}

chrome.runtime.onConnect.addListener((page) => {
  /** @type {Map<number, () => void>} */
  const cancels = new Map();
  pages.add(page);
  page.postMessage({ type: "state", state: client.state });
  client.start();

  page.onMessage.addListener((/** @type {import("./page/connection.js").ToWorker} */ message) => {
    if (message.type === "ask") {
      const { id, request } = message;
      const cancel = client.ask(request, (answer) => {
        if (isLast(answer)) cancels.delete(id);
        if (pages.has(page)) page.postMessage({ type: "answer", id, answer });
      });
      cancels.set(id, cancel);
    } else if (message.type === "cancel") {
      cancels.get(message.id)?.();
      cancels.delete(message.id);
    } else if (message.type === "pair") {
      code = message.code;
      client.stop();
      client.start();
    } else if (message.type === "inbox") {
      void openInbox();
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

chrome.contextMenus.onClicked.addListener(async ({ selectionText, pageUrl = "" }) => {
  // Through storage, so that the text is not left in the browser's history.
  const key = crypto.randomUUID();
  await chrome.storage.session.set({
    [key]: { text: selectionText, appId: consoleAppIn(pageUrl) },
  });
  await chrome.windows.create({
    url: `selection.html#${key}`,
    type: "popup",
    width: 620,
    height: 680,
  });
});
