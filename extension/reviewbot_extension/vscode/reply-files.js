// The files that replies are typed into. They exist only in memory.
import * as vscode from "vscode";

/** @implements {vscode.FileSystemProvider} */
export class ReplyFiles {
  onDidChangeFile = new vscode.EventEmitter().event;
  /** @type {Map<string, { content: Uint8Array, mtime: number }>} */
  #files = new Map();

  /** @param {vscode.Uri} uri */
  stat(uri) {
    const { content, mtime } = this.#files.get(uri.path) ?? { content: [], mtime: 0 };
    const type = uri.path.endsWith(".reply") ? vscode.FileType.File : vscode.FileType.Directory;
    return { type, ctime: 0, mtime, size: content.length };
  }

  /** @param {vscode.Uri} uri */
  readFile(uri) {
    return this.#files.get(uri.path)?.content ?? new Uint8Array();
  }

  /**
   * @param {vscode.Uri} uri
   * @param {Uint8Array} content
   */
  writeFile(uri, content) {
    this.#files.set(uri.path, { content, mtime: Date.now() });
  }

  watch() {
    return new vscode.Disposable(() => {});
  }

  readDirectory() {
    return [];
  }

  createDirectory = refuse;
  delete = refuse;
  rename = refuse;
}

function refuse() {
  throw vscode.FileSystemError.NoPermissions();
}
