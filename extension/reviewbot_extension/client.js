// The socket protocol, as docs/protocol.md describes it. It knows nothing of any host program.

const PROTOCOL = 1;
const UNPAIRED = 4401;
const OTHER_VERSION = 4426;
const MAX_TEXT = 10000;
const MAX_AUTHOR = 500;
const RETRY_MS = 2000;
// Chrome stops a service worker after 30 quiet seconds, and protocol pings do not count.
const STATUS_MS = 10000;

/**
 * @typedef {{ text: string, rating: number | null, author: string, version?: string,
 *   language?: string }} Review
 * @typedef {{ text: string, sentiment: number, product: number }} Stretch
 * @typedef {{ helpfulness: number, flags: string[], priority: string, why: Stretch[] }} Triage
 * @typedef {{ type: "draft", app: string, review: Review }
 *   | { type: "tailor", app: string, review: Review, text: string, change: string }} Request
 * @typedef {{ text: string, source: string, confidence: number, checks: string[] }} Draft
 * @typedef {{ app: string, name: string, replies: number, model: number | null }} App
 * @typedef {"connecting" | "ready" | "offline" | "unpaired" | "other-version"} Phase
 * @typedef {{ phase: Phase, apps: App[], tailoring?: boolean }} State
 * @typedef {{ type: "draft", draft: Draft } | { type: "done", triage: Triage | null }
 *   | { type: "error", message: string }} Answer
 * @typedef {{ port: number, token: string }} Pairing
 */

export class Client {
  /** @type {State} */
  state = { phase: "connecting", apps: [] };
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Map<string, (answer: Answer) => void>} */
  #open = new Map();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  #running = false;
  #lastId = 0;
  #pairing;
  #onState;

  /**
   * @param {() => Promise<Pairing>} pairing read at each attempt, so that a new one takes effect
   * @param {(state: State) => void} onState
   */
  constructor(pairing, onState) {
    this.#pairing = pairing;
    this.#onState = onState;
  }

  /** Connects, and keeps reconnecting until `stop`. */
  start() {
    if (this.#running) return;
    this.#running = true;
    void this.#connect();
  }

  stop() {
    this.#running = false;
    this.#drop("connecting");
  }

  /**
   * @param {Request} request
   * @param {(answer: Answer) => void} onAnswer gets each draft, then "done" or "error"
   * @returns {() => void} cancels the request
   */
  ask(request, onAnswer) {
    if (this.state.phase !== "ready") {
      onAnswer({ type: "error", message: "The server is not connected." });
      return () => {};
    }
    const id = String(++this.#lastId);
    this.#open.set(id, onAnswer);
    // The server can name no request in a message that is too large, or is not valid Unicode.
    const { review } = request;
    const text = review.text.slice(0, MAX_TEXT).toWellFormed();
    const author = review.author.slice(0, MAX_AUTHOR).toWellFormed();
    this.#send({ ...request, id, review: { ...review, text, author } });
    return () => {
      if (this.#open.delete(id)) this.#send({ type: "cancel", id });
    };
  }

  async #connect() {
    const { port, token } = await this.#pairing();
    if (!this.#running || this.#socket) return;
    const socket = (this.#socket = new WebSocket(`ws://127.0.0.1:${port}/socket`));
    socket.onopen = () => this.#send({ type: "hello", protocol: PROTOCOL, token });
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code }) => {
      this.#drop(
        code === UNPAIRED ? "unpaired" : code === OTHER_VERSION ? "other-version" : "offline",
      );
      this.#timer = setTimeout(() => void this.#connect(), RETRY_MS);
    };
  }

  /** @param {{ type: "status", apps: App[], tailoring: boolean } | (Answer & { id: string })} message */
  #receive(message) {
    if (message.type === "status") {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#send({ type: "status" }), STATUS_MS);
      this.#publish({ phase: "ready", apps: message.apps, tailoring: message.tailoring });
      return;
    }
    const onAnswer = this.#open.get(message.id);
    if (message.type !== "draft") this.#open.delete(message.id);
    onAnswer?.(message);
  }

  /** @param {Phase} phase */
  #drop(phase) {
    clearTimeout(this.#timer);
    if (this.#socket) {
      this.#socket.onopen = this.#socket.onmessage = this.#socket.onclose = null;
      this.#socket.close();
      this.#socket = undefined;
    }
    const lost = [...this.#open.values()];
    this.#open.clear();
    this.#publish({ phase, apps: [] });
    for (const onAnswer of lost) onAnswer({ type: "error", message: "The server went away." });
  }

  /** @param {State} state */
  #publish(state) {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.#onState(state);
  }

  /** @param {object} message */
  #send(message) {
    this.#socket?.send(JSON.stringify(message));
  }
}
