// What the page runs in: a browser tab with its own socket, or a VS Code web view with a relay.
import { Client, isLast } from "../shared/client.js";

/**
 * @import { Answer, Request, Server, State } from "../shared/client.js"
 * @typedef {{ server: Server, load: (name: string) => any, save: (name: string, value: unknown) => void,
 *   pair?: (code: string) => void, startServer?: () => void }} Host
 * @typedef {{ type: "ready" | "serve" } | { type: "ask", id: number, request: Request }
 *   | { type: "cancel", id: number }} FromPage
 * @typedef {{ type: "state", state: State } | { type: "answer", id: number, answer: Answer }
 *   | { type: "command", name: string, value?: string }} ToPage
 */

/**
 * @param {() => void} onState
 * @param {(name: string, value?: string) => void} onCommand
 * @returns {Host}
 */
export function connect(onState, onCommand) {
  return "acquireVsCodeApi" in window ? inEditor(onState, onCommand) : inBrowser(onState);
}

/**
 * @param {() => void} onState
 * @returns {Host}
 */
function inBrowser(onState) {
  /** @type {string | undefined} tried once */
  let code;
  const client = new Client(async () => {
    const token = localStorage.getItem("token") ?? undefined;
    const attempt = { host: location.hostname, port: Number(location.port), token, code };
    code = undefined;
    return attempt;
  }, onState);
  client.onToken = (token) => localStorage.setItem("token", token);
  /** @param {string} given */
  const pair = (given) => {
    code = given || undefined;
    client.stop();
    client.start();
  };
  const pairByLink = () => {
    const given = location.hash.slice(1);
    history.replaceState(null, "", location.pathname);
    pair(given);
  };
  addEventListener("hashchange", pairByLink);
  pairByLink();
  return {
    server: client,
    pair,
    load: (name) => JSON.parse(localStorage.getItem(name) ?? "null"),
    save: (name, value) => localStorage.setItem(name, JSON.stringify(value)),
  };
}

/**
 * @param {() => void} onState
 * @param {(name: string, value?: string) => void} onCommand
 * @returns {Host}
 */
function inEditor(onState, onCommand) {
  /** @type {{ postMessage: (message: FromPage) => void, getState: () => any, setState: (state: object) => void }} */
  const editor = Reflect.get(window, "acquireVsCodeApi")();
  /** @type {Map<number, (answer: Answer) => void>} */
  const open = new Map();
  let lastId = 0;
  /** @type {Server} */
  const server = {
    state: { phase: "connecting", apps: [] },
    ask(request, onAnswer) {
      const id = ++lastId;
      open.set(id, onAnswer);
      editor.postMessage({ type: "ask", id, request });
      return () => open.delete(id) && editor.postMessage({ type: "cancel", id });
    },
  };
  addEventListener("message", (/** @type {MessageEvent<ToPage>} */ { data }) => {
    if (data.type === "state") {
      server.state = data.state;
      onState();
    } else if (data.type === "command") {
      onCommand(data.name, data.value);
    } else if (data.type === "answer") {
      const onAnswer = open.get(data.id);
      if (isLast(data.answer)) open.delete(data.id);
      onAnswer?.(data.answer);
    }
  });
  editor.postMessage({ type: "ready" });
  return {
    server,
    startServer: () => editor.postMessage({ type: "serve" }),
    load: (name) => editor.getState()?.[name],
    save: (name, value) => editor.setState({ ...editor.getState(), [name]: value }),
  };
}
