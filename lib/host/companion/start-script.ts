// The script by which `connect` and the adapters start the companion. Nothing of the caller's reaches it.
import { join } from "node:path";
import { readIfPresent, writeWhole } from "../files";
import { type CompanionFolder, homeOf } from "./folder";
import { START_SCRIPT } from "./names";

/** As they were for `connect`. The console's certificate may come from a private CA. */
const KEPT_VARIABLES = ["LANG", "LC_ALL", "TMPDIR", "NODE_EXTRA_CA_CERTS"];

const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

export const logFile = ({ path }: CompanionFolder): string => join(path, "log");

/**
 * Gives whether the script has changed. The companion writes a line to the caller's pipe once it listens, and the
 * pipe closes if it ends before that.
 */
export function writeStartScript(companion: CompanionFolder, command: string[]): boolean {
  const variables = {
    ...Object.fromEntries(KEPT_VARIABLES.map((name) => [name, process.env[name]])),
    // It finds git and `hermes` there. A relative entry would run whatever a project holds.
    PATH: [...new Set(`${process.env.PATH}:/usr/bin:/bin`.split(":"))]
      .filter((folder) => folder.startsWith("/"))
      .join(":"),
    HOME: homeOf(companion.owner),
    COUNTERSIGN_COMPANION_DIR: companion.path,
    // Otherwise glibc keeps for each thread the most that it ever used, as for compiling, and ever larger freed blocks.
    MALLOC_ARENA_MAX: "1",
    MALLOC_MMAP_THRESHOLD_: "131072",
  };
  const exports = Object.entries(variables).flatMap(([name, value]) =>
    value ? `export ${name}=${quoted(value)}` : [],
  );
  const script = `# Written by \`countersign connect\`. Starts the companion, and again after a crash or an upgrade.
${exports.join("\n")}
cd /
umask 022
failures=0
while began=$(date +%s); ! ${command.map(quoted).join(" ")}; do
  exec >/dev/null
  [ $(($(date +%s) - began)) -lt 10 ] || failures=0
  failures=$((failures + 1))
  [ $failures -lt 3 ] || break
  sleep 1
done </dev/null 2>>${quoted(logFile(companion))} &
`;
  const file = join(companion.path, START_SCRIPT);
  if (readIfPresent(file)?.toString() === script) return false;
  writeWhole(file, script, { ...companion.owner, mode: 0o600 });
  return true;
}
