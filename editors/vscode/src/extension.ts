// Wires the parts together. All knowledge of tests and assertions is in the server.

import * as vscode from "vscode";
import { registerCommands } from "./commands";
import { Ghost } from "./ghost";
import { watchInterpreter } from "./interpreter";
import { showLabel } from "./label";
import { Server } from "./server";
import { showStatus } from "./status";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel("assertls", { log: true });
  const ghost = new Ghost();
  const server = new Server(context, ghost, log);
  context.subscriptions.push(
    log,
    showStatus(server, ghost),
    showLabel(ghost, server),
    ...registerCommands(context, server, ghost, log),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) {
        ghost.cursorMoved(textEditor);
      }
    }),
    vscode.window.onDidChangeActiveTextEditor(() => ghost.forget()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("assertls.path")) {
        void server.restart();
      } else if (change.affectsConfiguration("assertls")) {
        server.settingsChanged();
      }
    }),
    watchInterpreter(() => server.settingsChanged(), log),
  );
  running = server;
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
