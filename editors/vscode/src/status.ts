// The status bar item: the model, its device, whether it is busy or live, and what the ghost is.

import * as vscode from "vscode";
import type { Ghost } from "./ghost";
import { LANGUAGES, type Status } from "./protocol";
import type { Server, ServerState } from "./server";

const RUN_MODES: Record<Status["run"], string> = {
  never: "Tests never run.",
  request: "Tests run when you ask.",
  live: "Tests run while you type.",
};

export function showStatus(server: Server, ghost: Ghost): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("status", vscode.StatusBarAlignment.Right);
  item.name = "assertls";
  item.command = { title: "Commands", command: "workbench.action.quickOpen", arguments: [">assertls: "] };
  const draw = () => {
    const { state } = server;
    const words =
      typeof state === "string" ? [`assertls ${state}`] : [...describe(state), ghost.shown?.status];
    item.text = `$(${icon(state)}) ${words.filter(Boolean).join(" · ")}`;
    item.tooltip = typeof state === "string" ? `assertls: server ${state}` : explain(state);
    if (LANGUAGES.includes(vscode.window.activeTextEditor?.document.languageId ?? "")) {
      item.show();
    } else {
      item.hide();
    }
  };
  draw();
  return vscode.Disposable.from(
    item,
    server.onDidChange(draw),
    ghost.onDidChange(draw),
    vscode.window.onDidChangeActiveTextEditor(draw),
    // Changing a buffer's language opens it anew.
    vscode.workspace.onDidOpenTextDocument(draw),
  );
}

function icon(state: ServerState): string {
  if (typeof state === "string") {
    return state === "starting" ? "loading~spin" : "warning";
  }
  if (state.busy || state.state === "loading" || state.state === "downloading") {
    return "loading~spin";
  }
  return state.state === "failed" ? "warning" : "beaker";
}

function describe({ model, state, device, live }: Status): (string | null)[] {
  const pending = ["missing", "downloading", "loading", "failed"].includes(state);
  return [model ?? "no model", pending ? state : device, live ? "live" : null];
}

function explain({ run, message }: Status): string {
  const runs = vscode.workspace.isTrusted
    ? RUN_MODES[run]
    : "Tests do not run until you trust this workspace.";
  return ["assertls", message, runs].filter(Boolean).join("\n");
}
