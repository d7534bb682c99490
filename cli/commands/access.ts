import type { Command } from "commander";
import { parseOrRefuse } from "@/lib/core/refusal";
import { type ConsoleOptions, addConsoleOptions, openConsole } from "../console-client";
import { inertLine } from "../terminal";
import { HELP_GROUPS } from "./help-groups";

async function list(options: ConsoleOptions): Promise<void> {
  const { accessListSchema } = await import("@/lib/core/api/access");
  const answer = await openConsole(options).request("GET", "/access");
  const { items, digest, restoredFrom } = parseOrRefuse(accessListSchema, answer);
  for (const { id, kind, name, detail } of items)
    console.log(inertLine(`${id}  ${kind.padEnd(7)}  ${name} (${detail})`));
  if (restoredFrom)
    console.log(
      [
        `\nThis is who had access at ${restoredFrom}, when the backup was taken. With the same options:`,
        "  countersign access revoke ID, for each that was removed since, then list again",
        `  countersign access confirm ${inertLine(digest)}, to keep all of these and lift the freeze`,
      ].join("\n"),
    );
}

async function revoke(id: string, options: ConsoleOptions): Promise<void> {
  await openConsole(options).request("DELETE", `/access/${encodeURIComponent(id)}`);
  console.log("Revoked.");
}

async function confirm(digest: string, options: ConsoleOptions): Promise<void> {
  const { frozen } = await openConsole(options).request<{ frozen: boolean }>("POST", "/access/confirm", {
    digest,
  });
  console.log(
    frozen
      ? "People can get in again. A freeze that a person set is still on, and a security lead can now lift it."
      : "People can get in again, and the freeze is lifted.",
  );
}

export function registerAccess(program: Command): void {
  const access = program
    .command("access")
    .helpGroup(HELP_GROUPS.console)
    .description("list or revoke access, and confirm it after a restore");
  const command = (usage: string, description: string): Command =>
    addConsoleOptions(access.command(usage).description(description));

  command("list", "print the people, tokens, apps, linked numbers and browsers, and grants").action(list);
  command("revoke <id>", "deactivate a person, or end anything else in the list").action(revoke);
  command("confirm <digest>", "after a restore, keep what the list shows and lift the freeze").action(
    confirm,
  );
}
