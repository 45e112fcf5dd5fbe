// A reply box. Text goes in as if it were typed, so that the page's handlers and undo work.

/**
 * @param {HTMLElement} box
 * @returns {box is HTMLTextAreaElement | HTMLInputElement}
 */
function isField(box) {
  return box instanceof HTMLTextAreaElement || box instanceof HTMLInputElement;
}

/** @param {HTMLElement} box */
export function textIn(box) {
  return isField(box) ? box.value : box.innerText.replaceAll("\u00a0", " ").replace(/\n$/, "");
}

/** @param {HTMLElement} box */
export function caretAtEnd(box) {
  if (document.activeElement !== box) return false;
  if (isField(box)) return box.selectionStart === box.value.length;
  const selection = getSelection();
  if (!selection?.isCollapsed || !selection.focusNode) return false;
  const rest = new Range();
  rest.selectNodeContents(box);
  rest.setStart(selection.focusNode, selection.focusOffset);
  return !rest.toString();
}

/**
 * @param {HTMLElement} box
 * @param {string} text
 * @returns {boolean} whether the text was inserted
 */
export function replaceText(box, text) {
  box.focus();
  // Without the focus, the text would land in some other review's box.
  if (document.activeElement !== box) return false;
  if (isField(box)) box.select();
  else getSelection()?.selectAllChildren(box);
  return document.execCommand(text ? "insertText" : "delete", false, text);
}

/**
 * Sets the text without taking the focus, and so without undo.
 * @param {HTMLElement} box
 * @param {string} text
 */
export function restoreText(box, text) {
  if (isField(box)) box.value = text;
  else box.innerText = text;
  for (const type of ["input", "change"]) box.dispatchEvent(new Event(type, { bubbles: true }));
}
