// The server's additions to the Language Server Protocol.
import {
  NotificationType,
  type Range,
  RequestType,
  type TextDocumentIdentifier,
} from "vscode-languageclient/node";

export interface SaveWarning {
  saved: string;
  message: string;
  uri: string;
  range: Range;
  code: string;
}

export interface IndexStatus {
  state: "indexing" | "ready";
  files: number;
  unchecked: string[];
  failures: string[];
  comparedWith: string[];
  lacksBaseline: boolean;
}

interface Page {
  markdown: string | null;
}

export const leftoversNotification = new NotificationType<{ message: string }>("btshape/leftovers");
export const saveWarningNotification = new NotificationType<SaveWarning>("btshape/saveWarning");
export const withdrawalNotification = new NotificationType<{ saved: string }>(
  "btshape/saveWarningWithdrawn",
);
export const statusNotification = new NotificationType<IndexStatus>("btshape/status");
export const explainRequest = new RequestType<{ code: string }, Page, void>("btshape/explain");
export const historyRequest = new RequestType<
  { textDocument: TextDocumentIdentifier; className: string },
  Page,
  void
>("btshape/history");
