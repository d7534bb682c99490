import pino, { type Logger } from "pino";
import { Refusal } from "@/lib/core/refusal";
import { plainLine } from "@/lib/core/text/inert";
import { singleton } from "./singleton";

const LEVELS = ["debug", "info", "warn", "error"];
const FORMATS = ["json", "text"];

function setting(name: string, choices: string[]): string | undefined {
  const value = process.env[name]?.trim().toLowerCase();
  if (!value || choices.includes(value)) return value || undefined;
  throw new Refusal("invalid", `${name} must be one of ${choices.join(", ")}; not "${value}".`);
}

export function logsAsJson(): boolean {
  return (setting("COUNTERSIGN_LOG_FORMAT", FORMATS) ?? (process.stderr.isTTY ? "text" : "json")) === "json";
}

/** A JSON line, as a person at a terminal would have it. */
export function asText(line: string): string {
  const { time, level, msg, cause, ...fields } = JSON.parse(line) as Record<string, string>;
  const clock = new Date(time!).toTimeString().slice(0, 8);
  const pairs = Object.entries(fields).map(([name, value]) => ` ${name}=${value}`);
  return `${clock} ${level!.padEnd(5)} ${msg}${cause ? `: ${cause}` : ""}${pairs.join("")}`;
}

function createLog(): Logger {
  const json = logsAsJson();
  return pino(
    {
      level: setting("COUNTERSIGN_LOG_LEVEL", LEVELS) ?? "info",
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write: (line) => void process.stderr.write(json ? line : `${asText(line)}\n`) },
  );
}

/** Writes to stderr. Give it ids, counts and the console's own words: never an agent's text, or an address. */
export function log(): Logger {
  return singleton("log", createLog);
}

/** Without the parts of a message that quote its input. */
function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.name === "SyntaxError") return "Some text could not be parsed.";
  // Prisma prints the query's arguments above its last line.
  return error.name.startsWith("PrismaClient") ? error.message.trim().split("\n").at(-1)! : error.message;
}

export function loggableCause(error: unknown): string {
  return plainLine(causeOf(error).replace(/\/join\/\S+/g, "/join/…"), 600);
}

export function logFault(doing: string, error: unknown): void {
  log().error({ cause: loggableCause(error) }, doing);
}
