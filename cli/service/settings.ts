// The service's flags and variables. They may be secret, so they are in the data folder and not in the unit.
import { join } from "node:path";
import { z } from "zod";
import { jsonIfAny } from "@/lib/core/json/values";
import { Refusal } from "@/lib/core/refusal";
import { readIfPresent } from "@/lib/host/files";
import { OPERATOR_FILE, writePrivateFile } from "../data-folder";
import { parsePort, parsePublicUrl } from "../launcher/address";
import { readConnectors } from "../launcher/connectors-file";
import { portableFlags, type StartFlags, startFlagsSchema } from "../launcher/start-flags";
import { isConsoleVariable } from "../launcher/variables";

const settingsSchema = z.object({ flags: startFlagsSchema, variables: z.record(z.string(), z.string()) });
export type Settings = z.output<typeof settingsSchema>;

/** The git mirror's way to its remote. A proxy's address may hold a password. */
const FOR_GIT = /^(?:GIT_SSH_COMMAND|GIT_SSL_CA\w+|SSL_CERT_\w+|(?:https?|all|no)_proxy)$/i;

const runningSchema = z.object({ flags: startFlagsSchema, variables: z.array(z.string()) });

export function settingsFile(data: string): string {
  return join(data, "service.json");
}

export function readSettings(data: string): Settings | undefined {
  const bytes = readIfPresent(settingsFile(data));
  if (!bytes) return undefined;
  const parsed = settingsSchema.safeParse(jsonIfAny(bytes.toString().trim()));
  if (parsed.success) return parsed.data;
  throw new Refusal(
    "invalid",
    `${settingsFile(data)} is damaged. Mend it, or move it away and run \`countersign service install\` again.`,
  );
}

export function writeSettings(data: string, settings: Settings): void {
  writePrivateFile(settingsFile(data), `${JSON.stringify(settings, null, 2)}\n`);
}

/** How the console that runs on this folder was started, with only the names of its variables. */
function readRunning(data: string): z.output<typeof runningSchema> | undefined {
  return runningSchema.safeParse(jsonIfAny(readIfPresent(join(data, OPERATOR_FILE))?.toString() ?? "")).data;
}

function variablesNamedIn(connectors: string, env: Record<string, string | undefined>): string[] {
  const names: string[] = [];
  const get = (_: unknown, name: string): string | undefined => {
    names.push(name);
    return env[name];
  };
  readConnectors(connectors, new Proxy<typeof env>({}, { get }));
  return names;
}

/** What is given now, over what the service had, over what the running console has. So nothing is lost unasked. */
export function chooseSettings(data: string, given: StartFlags, earlier: Settings | undefined): Settings {
  const running = readRunning(data);
  const flags = { ...running?.flags, ...earlier?.flags, ...portableFlags(given) };
  if (flags.port !== undefined && parsePort(flags.port) === 0)
    throw new Refusal("invalid", "A service needs a fixed --port, since agents keep the console's address.");
  if (flags.publicUrl !== undefined) parsePublicUrl(flags.publicUrl);

  const env = { ...earlier?.variables, ...process.env };
  const missing = running?.variables.filter((name) => env[name] === undefined) ?? [];
  if (missing.length > 0) {
    throw new Refusal(
      "invalid",
      `The console on ${data} was started with ${missing.join(", ")}, which this shell lacks. Set each for this command, or set it empty to go without.`,
    );
  }
  const names = [
    ...Object.keys(env).filter((name) => isConsoleVariable(name) || FOR_GIT.test(name)),
    ...(flags.connectors === undefined ? [] : variablesNamedIn(flags.connectors, env)),
  ];
  const variables = names.sort().flatMap((name) => (env[name] ? [[name, env[name]] as const] : []));
  return { flags, variables: Object.fromEntries(variables) };
}
