// Every selector for the Console. None was tested on the live page, so each can be overridden.

export const DEFAULTS = {
  card: ".review-container, review",
  body: '[debug-id="review-body"], .review-text',
  author: ".author-display-name",
  starLabel: '[debug-id="star-icons"]',
  filledStar: "material-icon.star-filled",
  version: '[debug-id="version-name"]',
  translation: '[debug-id="original-language-area-header"]',
  publishButton: '[debug-id="submit-button"]',
  nextPage: "material-button.next",
  appName: ".active-app-button",
  publishedReply: ".conversation-content",
  replyBox: 'textarea, [contenteditable]:not([contenteditable="false"])',
};

/** @typedef {typeof DEFAULTS} Selectors */

/**
 * @param {Record<string, unknown>} stored the extension's local storage
 * @returns {Selectors}
 */
export function selectorsFrom(stored) {
  const overrides = Object.entries(stored.selectors ?? {});
  return { ...DEFAULTS, ...Object.fromEntries(overrides.filter(([, text]) => isSelector(text))) };
}

/**
 * A browser closes an open bracket or quote at the end, so the test puts a selector after it.
 * @param {string} text
 */
export function isSelector(text) {
  try {
    return document.createElement("probe-element").matches(`${text}, probe-element`);
  } catch {
    return false;
  }
}
