// Makes what finishes an accepted item, such as its import, part of the item's own undo step.

import * as vscode from "vscode";
import type { ApplyWorkspaceEditParams } from "vscode-languageclient/node";

const FINISHING = "Finish the assertion";

/** Whether the edit was of that kind and was applied. A workspace edit is always an undo step of its own. */
export async function joinUndoStep({ label, edit }: ApplyWorkspaceEditParams): Promise<boolean> {
  const editor = vscode.window.activeTextEditor;
  const edits = editor && label === FINISHING && edit.changes?.[editor.document.uri.toString()];
  if (!edits) {
    return false;
  }
  return editor.edit(
    (builder) => {
      for (const { range, newText } of edits) {
        const { start, end } = range;
        const place = new vscode.Range(start.line, start.character, end.line, end.character);
        builder.replace(place, newText);
      }
    },
    { undoStopBefore: false, undoStopAfter: true },
  );
}
