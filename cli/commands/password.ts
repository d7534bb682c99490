import type { Command } from "commander";
import { parseOrRefuse } from "@/lib/core/refusal";
import { type ConsoleOptions, addConsoleOptions, openConsole } from "../console-client";
import { inertLine } from "../terminal";
import { HELP_GROUPS } from "./help-groups";

async function resetPassword(login: string, options: ConsoleOptions): Promise<void> {
  const { oneTimeLinkSchema } = await import("@/lib/core/api/access");
  const answer = await openConsole(options).request("POST", "/password-resets", { login });
  const { url, expiresAt } = parseOrRefuse(oneTimeLinkSchema, answer);
  const until = new Date(expiresAt).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  console.error(`Open this link to choose a new password. It works once, until ${until}.`);
  console.log(inertLine(url));
}

export function registerPassword(program: Command): void {
  const reset = program
    .command("password")
    .helpGroup(HELP_GROUPS.console)
    .description("reset a forgotten password")
    .command("reset")
    .description("print a one-time link that sets a new password")
    .argument("<login>", "what the person signs in with");
  addConsoleOptions(reset).action(resetPassword);
}
