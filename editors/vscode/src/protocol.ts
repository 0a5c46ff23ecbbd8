// What the server says beyond standard LSP. docs/protocol.md is the reference.

import { NotificationType, type Position } from "vscode-languageclient/node";

export const LANGUAGES = ["java", "python"];

export interface Status {
  model: string | null;
  state: "off" | "missing" | "downloading" | "idle" | "loading" | "ready" | "failed";
  device: "CPU" | "GPU" | "remote" | null;
  busy: boolean;
  run: "never" | "request" | "live";
  live: boolean;
  message: string;
}

export interface Refresh {
  uri: string;
  version: number;
  position: Position;
}

export type ServerCommand = "complete" | "fill" | "live" | "download";

/** The argument of an inline item's command. */
export interface Accepted {
  id: number;
  status: "skeleton" | "predicted" | "observed" | "confirmed" | "conflict";
}

export const statusNotification = new NotificationType<Status>("assertls/status");
export const refreshNotification = new NotificationType<Refresh>("assertls/refresh");
