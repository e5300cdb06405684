import * as vscode from "vscode";
import { Pages, type Subject } from "./pages";
import { explainRequest, type HistoryPage, openHistoriesNotification } from "./protocol";
import type { Server } from "./server";

const WAITING = "Waiting for btshape to read the project…";
const NO_SERVER = "btshape's server is not running. This page returns when it does.";
const NOT_KEPT =
  "A rehearsal is not kept. For a new one, run **btshape: Rehearse on Live Actors**.";

/** Keeps the open pages current, through edits, restarts of the server and reloads. */
export class LivePages implements vscode.Disposable {
  readonly pages = new Pages((subject) => this.restore(subject));
  private followed = "[]";
  private readonly listeners: vscode.Disposable[];

  constructor(private readonly server: Server) {
    this.listeners = [
      vscode.window.tabGroups.onDidChangeTabs(() => this.followHistories()),
      server.onHistory((page) => this.receive(page)),
      server.onRunning((isRunning) => (isRunning ? this.resume() : this.suspend())),
    ];
  }

  dispose(): void {
    for (const each of [...this.listeners, this.pages]) each.dispose();
  }

  private async restore(subject: Subject): Promise<string> {
    if (subject.kind === "rehearsal") return NOT_KEPT;
    if (subject.kind === "history")
      return (await this.server.runningClient()) ? WAITING : NO_SERVER;
    const client = await this.server.runningClient();
    if (client === undefined) return NO_SERVER;
    const { markdown } = await client.sendRequest(explainRequest, { code: subject.code });
    return markdown ?? "There is no such finding any more.";
  }

  private receive({ textDocument, className, markdown }: HistoryPage): void {
    this.pages.update({ kind: "history", uri: textDocument.uri, className }, markdown);
  }

  private async followHistories(): Promise<void> {
    const client = await this.server.runningClient();
    const pages = this.pages
      .open()
      .filter((subject) => subject.kind === "history")
      .map(({ uri, className }) => ({ textDocument: { uri }, className }));
    if (client === undefined || JSON.stringify(pages) === this.followed) return;
    this.followed = JSON.stringify(pages);
    await client.sendNotification(openHistoriesNotification, { pages });
  }

  private async resume(): Promise<void> {
    this.followed = "[]";
    await this.followHistories();
    for (const subject of this.pages.open()) {
      if (subject.kind === "explanation") this.pages.update(subject, await this.restore(subject));
    }
  }

  /** A verdict that nothing keeps current must not stay on screen. */
  private suspend(): void {
    for (const subject of this.pages.open()) {
      if (subject.kind === "history") this.pages.update(subject, NO_SERVER);
    }
  }
}
