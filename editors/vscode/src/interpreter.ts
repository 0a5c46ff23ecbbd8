// The interpreter that the user selected in the Python extension.

import * as vscode from "vscode";

/** The part of `@vscode/python-extension`'s API that is used here. */
interface Environments {
  getActiveEnvironmentPath(folder?: vscode.WorkspaceFolder): { path: string };
  resolveEnvironment(path: string): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

/** Undefined leaves the choice to the server, which looks for each test file's own environment. */
export async function selectedInterpreter(): Promise<string | undefined> {
  const api = environments();
  const folders = vscode.workspace.workspaceFolders ?? [undefined];
  if (!api || folders.some(projectNamesInterpreter)) {
    return undefined;
  }
  const [path, ...others] = new Set(folders.map((folder) => api.getActiveEnvironmentPath(folder).path));
  // The server takes one interpreter, so folders that differ are better served by its own search.
  if (path === undefined || others.length > 0) {
    return undefined;
  }
  const environment = await api.resolveEnvironment(path).catch(() => undefined);
  return environment?.executable.uri?.fsPath;
}

/** Calls `changed` when the Python extension has started, and whenever its selection changes. */
export function watchInterpreter(changed: () => void, log: vscode.LogOutputChannel): vscode.Disposable {
  let selection: vscode.Disposable | undefined;
  const watch = async () => {
    try {
      await pythonExtension()?.activate();
    } catch (error) {
      log.warn(`The Python extension did not start: ${String(error)}`);
    }
    const api = environments();
    if (api && !selection) {
      selection = api.onDidChangeActiveEnvironmentPath(changed);
      changed();
    }
  };
  void watch();
  // It appears later if it is installed, or if the workspace becomes trusted.
  return vscode.Disposable.from(vscode.extensions.onDidChange(watch), {
    dispose: () => selection?.dispose(),
  });
}

/** The Python extension obeys this setting, through which a project could name an executable. */
function projectNamesInterpreter(folder: vscode.WorkspaceFolder | undefined): boolean {
  const setting = vscode.workspace.getConfiguration("python", folder).inspect("defaultInterpreterPath");
  return Boolean(setting?.workspaceFolderValue ?? setting?.workspaceValue);
}

function environments(): Environments | undefined {
  const extension = pythonExtension();
  return extension?.isActive ? extension.exports?.environments : undefined;
}

function pythonExtension() {
  return vscode.extensions.getExtension<{ environments?: Environments } | undefined>("ms-python.python");
}
