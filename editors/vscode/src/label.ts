// The words beside the ghost that say where its value comes from.

import * as vscode from "vscode";
import type { Ghost, Shown } from "./ghost";
import type { Accepted } from "./protocol";
import type { Server } from "./server";

const COLORS: Record<Accepted["status"], string> = {
  skeleton: "editorInlayHint.foreground",
  predicted: "editorInfo.foreground",
  observed: "testing.iconPassed",
  confirmed: "testing.iconPassed",
  conflict: "editorWarning.foreground",
};
const RUN_KEY = process.platform === "darwin" ? "Ctrl+Option+Enter" : "Ctrl+Alt+Enter";

export function showLabel(ghost: Ghost, server: Server): vscode.Disposable {
  const decoration = vscode.window.createTextEditorDecorationType({
    after: { margin: "0 0 0 2em", backgroundColor: new vscode.ThemeColor("editorInlayHint.background") },
  });
  const draw = () => {
    const shown = vscode.workspace.getConfiguration("assertls").get("ghostLabel") ? ghost.shown : undefined;
    const mayRun = typeof server.state === "object" && server.state.run === "request";
    for (const editor of vscode.window.visibleTextEditors) {
      const here = shown && editor === vscode.window.activeTextEditor;
      editor.setDecorations(decoration, here ? [label(shown, mayRun)] : []);
    }
  };
  return vscode.Disposable.from(decoration, ghost.onDidChange(draw));
}

function label(shown: Shown, mayRun: boolean): vscode.DecorationOptions {
  const parts = [shown.label];
  if (shown.alternatives.length > 1) {
    parts.push(`${shown.index + 1}/${shown.alternatives.length}`);
  }
  if (shown.status === "skeleton" && mayRun) {
    parts.push(`${RUN_KEY} to run`);
  }
  const { end } = shown.document.lineAt(shown.range.start.line).range;
  const after = { contentText: ` ${parts.join(" · ")} `, color: new vscode.ThemeColor(COLORS[shown.status]) };
  return { range: new vscode.Range(end, end), renderOptions: { after } };
}
