/** @import { Done, Request, Server } from "./shared/client.js" */

/**
 * Sends a request that has one answer, and returns a promise of it.
 * @param {Server} server
 * @param {Request} request
 * @param {import("vscode").CancellationToken} [token]
 * @returns {Promise<Done>}
 */
export function sendRequest(server, request, token) {
  return new Promise((resolve, reject) => {
    const cancel = server.ask(request, (answer) => {
      if (answer.type === "done") resolve(answer);
      else if (answer.type === "error") reject(new Error(answer.message));
    });
    token?.onCancellationRequested(() => {
      cancel();
      resolve({ type: "done" });
    });
  });
}
