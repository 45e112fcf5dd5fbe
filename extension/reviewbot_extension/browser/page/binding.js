// Decides which of reviewbot's apps a Console app is. The Console's address has no package name.

/** @import { App } from "./shared/client.js" */

const UNNAMED = "default";

/** @param {string} url */
export const consoleAppIn = (url) =>
  /^https:\/\/play\.google\.com\/console\/[^?#]*\/app\/(\d+)\//.exec(url)?.[1] ?? "";

/** @param {string} name */
const fold = (name) => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * @param {App[]} apps
 * @param {Record<string, unknown>} stored the extension's local storage
 * @param {string} id the Console's
 * @param {string} label the app's name on the page, or ""
 * @returns {App | undefined} nothing if the user must be asked
 */
export function boundApp(apps, stored, id, label) {
  const before = stored[`app:${id}`];
  // An app that stood in before any export was imported is not kept unless it was chosen.
  const standIn = before === UNNAMED && !stored[`chosen:${id}`] && apps.length > 1;
  const kept = standIn ? undefined : apps.find(({ app }) => app === before);
  if (kept || (before !== undefined && before !== UNNAMED)) return kept;
  const others = Object.keys(stored).filter((key) => /^app:\d/.test(key) && key !== `app:${id}`);
  const free = apps.filter(({ app }) => !others.some((key) => stored[key] === app));
  if (apps.length === 1 && apps[0].app === UNNAMED && apps[0].revision === "0") return free[0];
  const agreeing = apps.filter((app) => namesAgree(app, label));
  return agreeing.length === 1 && free.includes(agreeing[0]) ? agreeing[0] : undefined;
}

/**
 * The label may have a subtitle or a caption, as in "Fernly: Plant care". "Fernly Kids" is another app.
 * @param {App} app
 * @param {string} label
 */
function namesAgree({ app, name, package: packageName }, label) {
  const parts = [label, ...label.split(/[:,|()\n]| [-–—] /)].map(fold).filter(Boolean);
  const names = [name, packageName, name === app ? (packageName.split(".").at(-1) ?? "") : ""];
  return names.some((each) => parts.includes(fold(each)));
}

/**
 * @param {string} id
 * @param {string} app
 * @param {boolean} chosen by the user
 */
export function bind(id, app, chosen) {
  void chrome.storage.local.set({ [`app:${id}`]: app, [`chosen:${id}`]: chosen });
}
