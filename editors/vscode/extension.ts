// Starts `preflow lsp` for Markdown and Rust. All the work is the server's.

import { type ExtensionContext, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

export async function activate(context: ExtensionContext): Promise<void> {
  const settings = workspace.getConfiguration("preflow");
  const client = new LanguageClient(
    "preflow",
    { command: settings.get("command", "preflow"), args: ["lsp"] },
    {
      documentSelector: ["markdown", "rust"].map((language) => ({ scheme: "file", language })),
      initializationOptions: { flowDiagnostics: settings.get("flowDiagnostics", false) },
    },
  );
  context.subscriptions.push(client);
  await client.start();
}
