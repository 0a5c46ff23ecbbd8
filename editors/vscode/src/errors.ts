import * as vscode from "vscode";

/** An error message with a button that leads to the details. */
export async function showError(message: string, log: vscode.LogOutputChannel): Promise<void> {
  if (await vscode.window.showErrorMessage(message, "Show the Log")) {
    log.show(true);
  }
}
