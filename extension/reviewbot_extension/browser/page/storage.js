/**
 * Returns the extension's local storage, as an object that is kept up to date.
 * @param {() => void} onChange
 * @returns {Promise<Record<string, unknown>>}
 */
export async function watchStorage(onChange) {
  const stored = await chrome.storage.local.get();
  chrome.storage.local.onChanged.addListener((changes) => {
    for (const [key, { newValue }] of Object.entries(changes)) stored[key] = newValue;
    onChange();
  });
  return stored;
}
