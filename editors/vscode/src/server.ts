import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";
import { linkToExplanation } from "./findings";
import { showLeftovers } from "./leftovers";
import {
  type HistoryPage,
  historyNotification,
  leftoversNotification,
  offerNotification,
  saveWarningNotification,
  statusNotification,
  withdrawalNotification,
} from "./protocol";
import { findPython, ISOLATED, NoPythonError } from "./python";
import { SaveWarnings } from "./saveWarning";
import { configuredPython, serverSettings } from "./settings";
import type { StatusItem } from "./status";

/** Starts, restarts and stops the bundled language server. */
export class Server {
  private client: LanguageClient | undefined;
  private readonly saveWarnings = new SaveWarnings();
  private lastTransition: Promise<void> = Promise.resolve();
  private readonly histories = new vscode.EventEmitter<HistoryPage>();
  readonly onHistory = this.histories.event;
  private readonly running = new vscode.EventEmitter<boolean>();
  readonly onRunning = this.running.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly status: StatusItem,
  ) {}

  restart(): Promise<void> {
    return this.inTurn(async () => {
      await this.stopClient();
      await this.startClient();
    });
  }

  stop(): Promise<void> {
    return this.inTurn(() => this.stopClient());
  }

  /** The client once any start in progress has ended; undefined if there is no server. */
  async runningClient(): Promise<LanguageClient | undefined> {
    await this.lastTransition;
    return this.client?.isRunning() ? this.client : undefined;
  }

  async sendSettings(): Promise<void> {
    const client = await this.runningClient();
    await client?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { btshape: serverSettings() },
    });
  }

  /** Two restarts that overlapped would leave two servers running. */
  private inTurn(transition: () => Promise<void>): Promise<void> {
    this.lastTransition = this.lastTransition.then(transition).catch((error) => {
      this.reportFailure(error);
    });
    return this.lastTransition;
  }

  private async startClient(): Promise<void> {
    this.status.starting();
    // Away from the workspace, whose files could otherwise decide which Python runs.
    const cwd = this.context.extensionPath;
    const python = await findPython(configuredPython(), cwd);
    this.log.info(`Starting the server with ${python}`);
    const args = [...ISOLATED, this.context.asAbsolutePath("launcher.py"), "server"];
    const client = new LanguageClient(
      "btshape",
      { command: python, args, options: { cwd } },
      {
        // Not `git:` and its like: the old side of a diff is not the working tree.
        documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "beamtalk" })),
        initializationOptions: () => ({
          leftoversNotification: true,
          saveWarningNotification: true,
          settings: serverSettings(),
        }),
        middleware: {
          handleDiagnostics: (uri, diagnostics, next) => {
            diagnostics.forEach(linkToExplanation);
            next(uri, diagnostics);
          },
        },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onNotification(leftoversNotification, showLeftovers);
    client.onNotification(saveWarningNotification, (warning) => this.saveWarnings.show(warning));
    client.onNotification(withdrawalNotification, ({ saved }) => this.saveWarnings.withdraw(saved));
    client.onNotification(offerNotification, ({ saved }) =>
      this.saveWarnings.offerRehearsal(saved),
    );
    client.onNotification(historyNotification, (page) => this.histories.fire(page));
    client.onNotification(statusNotification, (status) => this.status.running(status));
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Starting) this.status.starting();
      if (newState === State.Stopped) this.status.stopped("The server has stopped.");
      this.running.fire(newState === State.Running);
    });
    this.client = client;
    await client.start();
  }

  private async stopClient(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // A server that has hung or crashed is the usual reason for a restart: it must not prevent one.
    await client?.dispose().catch((error) => this.log.warn(`Stopping the server: ${error}`));
  }

  private async reportFailure(error: unknown): Promise<void> {
    this.log.error(error instanceof Error ? error.message : String(error));
    if (!(error instanceof NoPythonError)) {
      // The language client has already told the user.
      this.status.stopped("The server did not start.");
      return;
    }
    this.status.stopped(error.message);
    const choice = await vscode.window.showErrorMessage(error.message, "Open Settings", "Retry");
    if (choice === "Retry") await this.restart();
    if (choice === "Open Settings") {
      await vscode.commands.executeCommand("workbench.action.openSettings", "btshape.python");
    }
  }
}
