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
  publishedReply: ".conversation-content",
  replyBox: 'textarea, [contenteditable]:not([contenteditable="false"])',
};

/** @typedef {typeof DEFAULTS} Selectors */

/**
 * @param {Record<string, unknown>} stored the extension's local storage
 * @returns {Selectors}
 */
export function selectorsFrom(stored) {
  return { ...DEFAULTS, .../** @type {Partial<Selectors> | undefined} */ (stored.selectors) };
}
