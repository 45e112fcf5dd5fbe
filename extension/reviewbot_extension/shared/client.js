// A client for the socket protocol in docs/protocol.md. It uses no browser or VS Code API.

const PROTOCOL = 1;
const UNPAIRED = 4401;
const OTHER_VERSION = 4426;
const MAX_TEXT = 10000;
const MAX_AUTHOR = 500;
const MAX_BYTES = 65536;
const RETRY_MS = 2000;
// Chrome stops a service worker after 30 idle seconds, and protocol pings do not count.
const STATUS_MS = 5000;
// After any other request, what was shown in other cards and tabs may be outdated.
const LEAVE_STATUS = new Set(
  "draft complete propose translate reviews review typed approve no_reply reopen job upload taught".split(
    " ",
  ),
);

/**
 * @typedef {{ text: string, rating: number | null, author: string, version?: string,
 *   written_in?: string, store?: string, key?: number }} Review
 * @typedef {{ text: string, source: string, confidence: number, checks: string[],
 *   readiness: string, origin?: string }} Draft
 * @typedef {{ text: string, sentiment: number, product: number }} Span
 * @typedef {{ helpfulness: number, flags: string[], priority: string, why: Span[] }} Triage
 * @typedef {{ name: string, since: string, version: string, new: boolean, usual: number,
 *   keys: number[] }} Alert
 * @typedef {{ app: string, name: string, package: string, replies: number, model: number | null,
 *   trained: number | null, alerts: Alert[], stores: string[], sync_by: number | null,
 *   to_review: string[], revision: string, taught: string }} App
 * @typedef {"connecting" | "ready" | "offline" | "unpaired" | "other-version"} Phase
 * @typedef {{ phase: Phase, apps: App[], tailoring?: boolean }} State
 * @typedef {{ type: string } & Record<string, unknown>} Request
 * @typedef {{ type: "done", triage?: Triage, limit?: number, completion?: string,
 *   result?: any }} Done
 * @typedef {{ type: "draft", draft: Draft } | { type: "triage", triage: Triage, limit: number } | Done
 *   | { type: "error", message: string }} Answer
 * @typedef {{ state: State,
 *   ask: (request: Request, onAnswer: (answer: Answer) => void) => () => void }} Server
 * @typedef {{ host?: string, port: number, token?: string, code?: string }} Pairing
 */

/** @type {Record<Exclude<Phase, "ready">, string>} */
export const PHASE_MESSAGES = {
  connecting: "Connecting…",
  offline: "The server is not running. Start it with: reviewbot serve",
  unpaired: "This extension is not paired with the server. Run: reviewbot pair",
  "other-version": "The server runs another version. Restart it, and reload this extension.",
};

export const WRONG_CODE = "That code is wrong, used or too old. `reviewbot pair` gives a new one.";

/**
 * Sends a request that has one answer, and returns its `result`.
 * @param {Server} server
 * @param {Request} request
 * @returns {Promise<any>}
 */
export function resultOf(server, request) {
  return new Promise((resolve, reject) => {
    server.ask(request, (answer) => {
      if (answer.type === "done") resolve(answer.result);
      else if (answer.type === "error") reject(new Error(answer.message));
    });
  });
}

/** @param {Answer} answer */
export const isLast = ({ type }) => type === "done" || type === "error";

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

export class Client {
  /** @type {State} */
  state = { phase: "connecting", apps: [] };
  /**
   * Receives the token that the server gives for a pairing code.
   * @type {(token: string) => void}
   */
  onToken = () => {};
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
    this.#disconnect("connecting");
  }

  /**
   * @param {Request} request
   * @param {(answer: Answer) => void} onAnswer gets each part, then "done" or "error"
   * @returns {() => void} cancels the request
   */
  ask(request, onAnswer) {
    const id = String(++this.#lastId);
    // The server cannot read the id of a message that is too large or is not valid Unicode.
    const message = JSON.stringify({ ...request, id }, (key, value) =>
      typeof value === "string" && key !== "data"
        ? value.slice(0, key === "author" ? MAX_AUTHOR : MAX_TEXT).toWellFormed()
        : value,
    );
    const problem =
      (this.state.phase !== "ready" && "The server is not connected.") ||
      (new Blob([message]).size > MAX_BYTES && "That text is too long.");
    if (problem) {
      queueMicrotask(() => onAnswer({ type: "error", message: problem }));
      return () => {};
    }
    this.#open.set(id, (answer) => {
      if (!LEAVE_STATUS.has(request.type)) this.#send({ type: "status" });
      onAnswer(answer);
    });
    this.#socket?.send(message);
    return () => {
      if (this.#open.delete(id)) this.#send({ type: "cancel", id });
    };
  }

  async #connect() {
    const { host = "127.0.0.1", port, token, code } = await this.#pairing();
    if (!this.#running || this.#socket) return;
    const socket = (this.#socket = new WebSocket(`ws://${host}:${port}/socket`));
    socket.onopen = () => this.#send({ type: "hello", protocol: PROTOCOL, token, code });
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onerror = () => this.#retry("offline"); // Node sends no close after a refusal
    socket.onclose = ({ code }) =>
      this.#retry(
        code === UNPAIRED ? "unpaired" : code === OTHER_VERSION ? "other-version" : "offline",
      );
  }

  /**
   * @param {{ type: "status", apps: App[], tailoring: boolean } | { type: "paired", token: string }
   *   | (Answer & { id: string })} message
   */
  #receive(message) {
    if (message.type === "paired") {
      this.onToken(message.token);
    } else if (message.type === "status") {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#send({ type: "status" }), STATUS_MS);
      this.#setState({ phase: "ready", apps: message.apps, tailoring: message.tailoring });
    } else {
      const onAnswer = this.#open.get(message.id);
      if (isLast(message)) this.#open.delete(message.id);
      onAnswer?.(message);
    }
  }

  /** @param {Phase} phase */
  #retry(phase) {
    this.#disconnect(phase);
    this.#timer = setTimeout(() => void this.#connect(), RETRY_MS);
  }

  /** @param {Phase} phase */
  #disconnect(phase) {
    clearTimeout(this.#timer);
    const socket = this.#socket;
    this.#socket = undefined;
    if (socket) {
      socket.onopen = socket.onmessage = socket.onerror = socket.onclose = null;
      socket.close();
    }
    const lost = [...this.#open.values()];
    this.#open.clear();
    this.#setState({ phase, apps: [] });
    for (const onAnswer of lost)
      onAnswer({ type: "error", message: "The connection to the server was lost." });
  }

  /** @param {State} state */
  #setState(state) {
    if (JSON.stringify(state) === JSON.stringify(this.state)) return;
    this.state = state;
    this.#onState(state);
  }

  /** @param {object} message */
  #send(message) {
    this.#socket?.send(JSON.stringify(message));
  }
}
