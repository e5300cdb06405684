import * as vscode from "vscode";
import { explain, rehearse, showHistory } from "./commands";
import { LivePages } from "./livePages";
import { IndentationOverride } from "./official";
import { Server } from "./server";
import { StatusItem } from "./status";

let activeServer: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("btshape", { log: true });
  const status = new StatusItem();
  const server = new Server(context, log, status);
  activeServer = server;
  const livePages = new LivePages(server);
  const { pages } = livePages;
  const indentation = new IndentationOverride();
  indentation.update();

  context.subscriptions.push(
    log,
    status,
    livePages,
    indentation,
    vscode.commands.registerCommand("btshape.restart", () => server.restart()),
    vscode.commands.registerCommand("btshape.showLog", () => log.show()),
    vscode.commands.registerCommand("btshape.explain", (code?: string) =>
      explain(server, pages, code),
    ),
    vscode.commands.registerCommand("btshape.showHistory", (uri?: string, className?: string) =>
      showHistory(server, pages, uri, className),
    ),
    vscode.commands.registerCommand("btshape.rehearse", (uri?: string) =>
      rehearse(server, pages, uri),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.sendSettings()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("btshape.python")) server.restart();
      else if (change.affectsConfiguration("btshape")) server.sendSettings();
    }),
    // The official extension may have come or gone.
    vscode.extensions.onDidChange(() => {
      indentation.update();
      server.sendSettings();
    }),
  );
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}
