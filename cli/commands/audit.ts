import type { Command } from "commander";
import type { ExportOptions } from "../audit/export";
import type { VerifyOptions } from "../audit/verify";
import { addConsoleOptions, openConsole, type ConsoleOptions } from "../console-client";
import { inertLine } from "../terminal";
import { HELP_GROUPS } from "./help-groups";
import { repeated } from "./repeated";

async function printText(path: string, options: ConsoleOptions): Promise<void> {
  const { text } = await import("node:stream/consumers");
  const answer = await text(await openConsole(options).open(path, "text/plain"));
  process.stdout.write(answer.split("\n").map(inertLine).join("\n"));
}

async function printNewKey(path: string, options: ConsoleOptions, body?: object): Promise<void> {
  console.log(inertLine((await openConsole(options).request<{ key: string }>("POST", path, body)).key));
}

export function registerAudit(program: Command): void {
  const audit = program
    .command("audit")
    .helpGroup(HELP_GROUPS.log)
    .description("export and verify the audit log");
  const online = (name: string, description: string): Command =>
    addConsoleOptions(audit.command(name).description(description));

  online("export", "print the whole log as JSON Lines, or one action's receipt")
    .option("-o, --output <file>", "write to this file, which appears only when complete")
    .option("--action <id>", "export this action's receipt, with its content and proofs")
    .action(async (options: ExportOptions) => (await import("../audit/export")).exportToFile(options));

  audit
    .command("verify")
    .description("check an export or a receipt, with no console or database")
    .argument("<file>", "the export or receipt, or - for standard input")
    .requiredOption("--key <key>", "a verifier key, or a file of them; may be repeated", repeated)
    .option("--checkpoint <file>", "an earlier checkpoint, witness file or export; may be repeated", repeated)
    .action(async (file: string, options: VerifyOptions) =>
      (await import("../audit/verify")).verifyFile(file, options),
    );

  online("key", "print the verifier key")
    .option("--all", "print the earlier keys too")
    .action((options: ConsoleOptions & { all?: boolean }) =>
      printText(options.all ? "/audit/keys" : "/audit/key", options),
    );

  online("checkpoint", "print the latest signed checkpoint, to keep").action((options: ConsoleOptions) =>
    printText("/audit/checkpoint", options),
  );

  online("rotate-key", "sign with a new key from now on, and print its verifier key").action(
    (options: ConsoleOptions) => printNewKey("/audit/keys", options),
  );

  online("restart", "after a restore or tampering, seal the events as they stand into a new log")
    .requiredOption("--reason <text>", "why, for the record")
    .action((options: ConsoleOptions & { reason: string }) =>
      printNewKey("/audit/restart", options, { reason: options.reason }),
    );
}
