import type { Command } from "commander";
import { ROLES } from "@/lib/core/people/roles";
import { parseOrRefuse } from "@/lib/core/refusal";
import { type ConsoleOptions, addConsoleOptions, openConsole } from "../console-client";
import { inertLine } from "../terminal";
import { HELP_GROUPS } from "./help-groups";

async function createToken(options: ConsoleOptions & { role: string; name: string }): Promise<void> {
  const { newTokenSchema, tokenRequestSchema } = await import("@/lib/core/api/access");
  const request = parseOrRefuse(tokenRequestSchema, { role: options.role.toLowerCase(), name: options.name });
  const answer = await openConsole(options).request("POST", "/tokens", request);
  console.log(inertLine(parseOrRefuse(newTokenSchema, answer).token));
}

export function registerToken(program: Command): void {
  const create = program
    .command("token")
    .helpGroup(HELP_GROUPS.console)
    .description("make an API token")
    .command("create")
    .description("print a new token for an agent, a host or a person, found or created by name")
    .requiredOption("--role <role>", `agent, host, or a person's role: ${ROLES.join(", ")}`)
    .requiredOption("--name <name>", "whose token it is");
  addConsoleOptions(create).action(createToken);
}
