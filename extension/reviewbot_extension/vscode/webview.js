// Runs inside the web view, and shows the same panel of drafts as the browser does.
import { element } from "./shared/dom.js";
import { Panel } from "./shared/panel.js";

/**
 * @import { Answer, Server, State } from "./shared/client.js"
 * @import { Entry } from "./queue.js"
 * @typedef {{ type: "show", entry: Entry, state: State } | { type: "typed", text: string }
 *   | { type: "answer", id: number, answer: Answer }} ToView
 */

/** @type {{ postMessage: (message: import("./review-view.js").FromView) => void }} */
const editor = Reflect.get(window, "acquireVsCodeApi")();
/** @type {Map<number, (answer: Answer) => void>} */
const open = new Map();
/** @type {Panel | undefined} */
let panel;
let [typed, lastId] = ["", 0];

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

addEventListener("message", (/** @type {MessageEvent<ToView>} */ { data }) => {
  if (data.type === "show") {
    server.state = data.state;
    show(data.entry);
  } else if (data.type === "typed") {
    typed = data.text;
    panel?.count();
  } else {
    open.get(data.id)?.(data.answer);
    if (data.answer.type !== "draft") open.delete(data.id);
  }
});
editor.postMessage({ type: "ready" });

/** @param {Entry} entry */
function show({ app, review, earlier }) {
  panel?.remove();
  panel = new Panel(server, app, review, {
    read: () => typed,
    write: (text) => {
      editor.postMessage({ type: "write", key: review.key, text: (typed = text) });
      return true;
    },
  });
  const stars = earlier?.rating ? `${earlier.rating} → ${review.rating} stars. ` : "";
  const why = earlier?.edited ? `Edited. ${stars}You had replied` : "Your new reply replaces";
  document.body.replaceChildren(
    element("h3", {}, `${"★".repeat(review.rating ?? 0).padEnd(5, "☆")} ${review.author}`),
    element("p", { dir: "auto", style: "white-space: pre-wrap; font-size: 15px" }, review.text),
    earlier ? element("p", {}, `${why}: ${earlier.reply}`) : "",
    panel.host,
  );
  panel.ask();
}
