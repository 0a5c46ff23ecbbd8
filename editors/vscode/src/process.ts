// Runs a program to its end, passing on what it prints.

import { spawn, type ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import * as vscode from "vscode";

export interface RunOptions {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  token: vscode.CancellationToken;
  onLine: (line: string) => void;
}

const WINDOWS = process.platform === "win32";

/** Whether the program succeeded. Cancelling ends all that it started, and throws. */
export async function run(command: string, args: string[], options: RunOptions): Promise<boolean> {
  const child = spawn(command, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    stdio: ["ignore", "pipe", "pipe"],
    // Its own process group, so that a compiler under it can be ended too.
    detached: !WINDOWS,
  });
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", options.onLine);
  }
  child.on("error", (error) => options.onLine(error.message));
  const cancellation = options.token.onCancellationRequested(() => killTree(child));
  const status = await new Promise((resolve) => child.on("close", resolve));
  cancellation.dispose();
  if (options.token.isCancellationRequested) {
    throw new vscode.CancellationError();
  }
  return status === 0;
}

function killTree({ pid }: ChildProcess): void {
  if (pid === undefined) {
    return;
  }
  if (WINDOWS) {
    spawn("taskkill", ["/pid", String(pid), "/t", "/f"]);
  } else {
    process.kill(-pid, "SIGTERM");
  }
}
