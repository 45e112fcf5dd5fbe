import { TYPED } from "./unfinished.js";

/**
 * Returns the extension's local storage, as an object that is kept up to date.
 * @param {() => void} onChange
 * @returns {Promise<Record<string, unknown>>}
 */
export async function watchStorage(onChange) {
  const stored = await chrome.storage.local.get();
  chrome.storage.local.onChanged.addListener((changes) => {
    for (const [key, { newValue }] of Object.entries(changes)) {
      if (newValue === undefined) delete stored[key];
      else stored[key] = newValue;
    }
    if (Object.keys(changes).some((key) => !key.startsWith(TYPED))) onChange();
  });
  return stored;
}
