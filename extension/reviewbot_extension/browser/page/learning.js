// Sends a reply to the history once the page shows it as published, and never before.

/**
 * @import { Review, Server } from "../client.js"
 * @typedef {{ app: string, review: Review, text: string, offered?: string[] }} Lesson
 */

/** @param {string} text */
const spaced = (text) => text.replace(/\s+/g, " ").trim();

/** @param {Lesson} lesson */
const keyOf = ({ app, review }) => JSON.stringify([app, review]);

export class Learning {
  /** @type {Map<string, Lesson>} those whose Publish was pressed */
  #pressed = new Map();
  /** @type {Set<Lesson>} published, and waiting for the server */
  #due = new Set();
  /** @type {Set<string>} */
  #known = new Set();
  #server;
  #onEnd;

  /**
   * @param {Server} server
   * @param {(problem?: string) => void} onEnd
   */
  constructor(server, onEnd) {
    this.#server = server;
    this.#onEnd = onEnd;
  }

  /** @param {Lesson} lesson */
  pressed(lesson) {
    if (lesson.text.trim()) this.#pressed.set(keyOf(lesson), lesson);
  }

  /**
   * @param {Lesson[]} shown the replies that the page shows
   * @returns {Lesson[]} those that were not learned in this tab
   */
  see(shown) {
    for (const reply of shown) {
      const lesson = this.#pressed.get(keyOf(reply));
      if (!lesson || !spaced(reply.text).includes(spaced(lesson.text))) continue;
      this.#pressed.delete(keyOf(reply));
      this.learn([lesson]);
    }
    this.learn([]);
    return shown.filter((reply) => reply.review.rating && !this.#known.has(keyOf(reply)));
  }

  /** @param {Lesson[]} lessons */
  learn(lessons) {
    for (const lesson of lessons) {
      this.#known.add(keyOf(lesson));
      this.#due.add(lesson);
    }
    for (const lesson of this.#server.state.phase === "ready" ? [...this.#due] : []) {
      this.#due.delete(lesson);
      this.#server.ask({ type: "learn", ...lesson }, (answer) => {
        if (answer.type !== "error") this.#onEnd();
        else if (this.#server.state.phase !== "ready") this.#due.add(lesson);
        else this.#onEnd(answer.message);
      });
    }
  }
}
