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
  canRehearse: boolean;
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

interface ClassInFile {
  textDocument: TextDocumentIdentifier;
  className: string;
}

export interface HistoryPage extends ClassInFile {
  markdown: string;
}

type Rehearsal = { summary: string; markdown: string } | { failure: string };

export const leftoversNotification = new NotificationType<{ message: string }>("btshape/leftovers");
export const saveWarningNotification = new NotificationType<SaveWarning>("btshape/saveWarning");
export const withdrawalNotification = new NotificationType<{ saved: string }>(
  "btshape/saveWarningWithdrawn",
);
export const statusNotification = new NotificationType<IndexStatus>("btshape/status");
export const explainRequest = new RequestType<{ code: string }, Page, void>("btshape/explain");
export const historyRequest = new RequestType<ClassInFile, Page, void>("btshape/history");
export const openHistoriesNotification = new NotificationType<{ pages: ClassInFile[] }>(
  "btshape/openHistories",
);
export const historyNotification = new NotificationType<HistoryPage>("btshape/historyChanged");
export const offerNotification = new NotificationType<{ saved: string }>("btshape/rehearsalOffer");
export const rehearseRequest = new RequestType<
  { textDocument: TextDocumentIdentifier },
  Rehearsal,
  void
>("btshape/rehearse");
