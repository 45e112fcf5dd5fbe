// Keeps the panels of the open review and the next few, so that their drafts are there on arrival.
import { replaceText } from "../shared/box.js";
import { Panel } from "../shared/panel.js";

/**
 * @import { Shell } from "./shell.js"
 * @import { Row } from "./types.js"
 * @typedef {{ panel: Panel, editor: HTMLTextAreaElement | undefined, taught: string,
 *   translate?: (text: string) => void }} Drafted
 */

const KEPT = 12;

/**
 * An answered review is asked about by its words, since only an open one is known by its key.
 * @param {Row} row
 */
export const about = ({ app, review, state }) => ({
  app,
  review: state === "answered" ? { ...review, key: undefined } : review,
});

export class Drafts {
  /** @type {Map<string, Drafted>} */
  #kept = new Map();
  /** @type {Row[]} */
  #wanted = [];
  #shell;

  /** @param {Shell} shell */
  constructor(shell) {
    this.#shell = shell;
  }

  /** @param {Row} row */
  of(row) {
    const { app, review } = about(row);
    const key = JSON.stringify([app, review, row.earlier]);
    const drafted = this.#kept.get(key) ?? this.#make(row);
    this.#kept.delete(key);
    this.#kept.set(key, drafted);
    for (const old of [...this.#kept.keys()].slice(0, -KEPT)) {
      this.#kept.get(old)?.panel.remove();
      this.#kept.delete(old);
    }
    return drafted;
  }

  /**
   * Drafts for one review at a time, so that the first never waits for the rest.
   * @param {Row[]} rows
   */
  prepare(rows = this.#wanted) {
    this.#wanted = rows;
    const { phase, apps } = this.#shell.server.state;
    const panels = rows.map((row) => {
      const [drafted, taught] = [this.of(row), apps.find(({ app }) => app === row.app)];
      const state = `${taught?.taught} ${taught?.model}`;
      if (taught && drafted.taught !== state) drafted.panel.outdate();
      if (taught) drafted.taught = state;
      return drafted.panel;
    });
    if (phase !== "ready") return panels[0]?.explain("No drafts until the server is back.");
    const next = panels.find((panel) => panel.phase !== "done");
    if (next?.phase === "waiting") next.ask();
  }

  close() {
    this.#wanted = [];
    for (const { panel } of this.#kept.values()) panel.remove();
  }

  /** @param {Row} row */
  #make(row) {
    const { app, review } = about(row);
    const panel = new Panel(this.#shell.server, app, review, {
      read: () => drafted.editor?.value,
      write: (text) => Boolean(drafted.editor && replaceText(drafted.editor, text)),
    });
    panel.moreActions = (text) => ({ "Read in my language": () => drafted.translate?.(text) });
    panel.onChange = () => this.prepare();
    /** @type {Drafted} */
    const drafted = { panel, editor: undefined, taught: "" };
    return drafted;
  }
}
