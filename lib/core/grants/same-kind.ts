// The two kinds of call that one approval can allow for the rest of a session.
import { posix } from "node:path";
import type { Evidence } from "../evidence/topics";
import { isResolved } from "../risk/paths";
import { removes } from "../risk/paths/access";
import { layoutOf } from "../risk/paths/layout";
import { judgeTool } from "../risk/tools";
import { patchTargets } from "../risk/tools/files";
import type { Finding } from "../risk/types";
import { setOf } from "../shell/data";
import { makeVisible } from "../text/escape";
import type { PlainCommand } from "./commands";
import type { CallToCover } from "./cover";
import { isInside } from "./limits";
import { patternLines } from "./pattern";
import { type Coverage, type GrantKind, SHELL_TOOL } from "./scope";
import { holdsSecret } from "./secrets";

export interface SameKind extends Coverage {
  kind: GrantKind;
}

/** The rules that a call of each kind may meet. Any other, such as one about the agent itself, takes a person. */
const RULES: Record<GrantKind, ReadonlySet<string>> = {
  install: setOf("global_install"),
  write: setOf("write_outside change_outside"),
};

const INSTALLS =
  /^(?:sudo )?(?:(?:apt(?:-get)?|dnf|yum|zypper|brew|snap|choco|winget|gem|cargo|pipx|pip3?|python3? -m pip|uv (?:tool|pip)) install|apk add|pacman -S|(?:npm|pnpm|bun) (?:install|i|add)|yarn (?:global )?add)$/;
const REFRESHES = /^(?:sudo )?(?:apt(?:-get)?|apk) update$/;
/** None of these takes a value, or changes where packages come from. */
const SWITCHES =
  setOf(`-y --yes -q -qq --quiet -g --global -U --upgrade --user --break-system-packages --locked --cask
  --no-install-recommends --noconfirm --needed --no-cache --no-cache-dir`);
/** A name in the manager's own registry, perhaps with a version. To apt, a last `-` means remove. */
const PACKAGE = /^(?:@\w[\w.-]*\/)?[a-z\d](?:[\w.+-]*[a-z\d+])?(?:(?:@|==?)[\^~]?\w(?:[\w.+~-]*\w)?)?$/i;
const LOCAL_FILE =
  /\.(?:deb|rpm|apk|snap|whl|gem|rb|json|zip|tar|t?gz|t?bz2?|t?xz|zst|nupkg|nuspec|config)$/i;

/** The step with a `*` in place of its packages. */
function installPattern({ assignments, words, redirects, link }: PlainCommand): string | undefined {
  if (link === "|" || redirects.length > 0) return undefined;
  if (assignments.some((setting) => setting !== "DEBIAN_FRONTEND=noninteractive")) return undefined;
  const values = words.map(({ value }) => value);
  const rest = values.filter((value) => !SWITCHES.has(value));
  if (REFRESHES.test(rest.join(" "))) return [...assignments, ...values].join(" ");
  const start = rest.findIndex((_, index) => INSTALLS.test(rest.slice(0, index).join(" ")));
  if (start < 0 || !rest.slice(start).every((name) => PACKAGE.test(name) && !LOCAL_FILE.test(name)))
    return undefined;
  let fixed = 0;
  const kept = values.filter((value) => SWITCHES.has(value) || fixed++ < start);
  return [...assignments, ...kept, "*"].join(" ");
}

function asInstall({ shell }: CallToCover): SameKind | undefined {
  if (!shell || shell.entersFolder) return undefined;
  const lines = shell.parts.flatMap((part) => installPattern(part) ?? (shell.isHarmless(part) ? [] : ""));
  if (lines.includes("") || !lines.some((line) => line.endsWith("*"))) return undefined;
  return { kind: "install", tool: SHELL_TOOL, pattern: [...new Set(lines)].join("\n"), paths: [], hosts: [] };
}

/** Empty unless it is a file tool's call that removes nothing and leaves the agent alone. */
function filesWritten({ call: { tool, args }, place }: CallToCover): string[] {
  if (tool !== "write_file" && tool !== "patch") return [];
  const { changedPaths = [], hits, malformed } = judgeTool({ tool, args, place });
  const targets = typeof args.patch === "string" ? patchTargets(args.patch) : [];
  const isPlain = !malformed && !hits.some(({ selfChange }) => selfChange);
  return isPlain && !targets.some(({ access }) => removes(access)) ? changedPaths : [];
}

function asWrite(candidate: CallToCover): SameKind | undefined {
  const files = filesWritten(candidate);
  const folder = files
    .map((file) => posix.dirname(file))
    .find((each) => files.every((file) => isInside([each], file)));
  if (!folder || !isResolved(folder) || makeVisible(folder) !== folder || /[\n*?[]/.test(folder))
    return undefined;
  const layout = layoutOf(candidate.place);
  const isWide =
    /^(?:\/home|\/Users)?\/[^/]*$/.test(folder) ||
    isInside([folder], layout.home) ||
    /^\/\.(?:config|local)$/.test(layout.belowHome(folder) ?? "");
  if (isWide || holdsSecret(folder, "text")) return undefined;
  return { kind: "write", tool: "write_file", pattern: null, paths: [folder], hosts: [] };
}

/** Goes by the call's text. `isOrdinary` adds what the disk and the policy say. */
export function coversSameKind({ kind, pattern, paths }: Coverage, candidate: CallToCover): boolean {
  if (kind === "install") {
    const lines = asInstall(candidate)?.pattern?.split("\n");
    return lines?.every((line) => patternLines(pattern ?? "").includes(line)) ?? false;
  }
  const files = filesWritten(candidate);
  return files.length > 0 && files.every((file) => isInside(paths, file));
}

/** It is held only for being of this kind, and not for a script's line, and writes through no link. */
export function isOrdinary(
  kind: GrantKind,
  candidate: CallToCover,
  findings: Finding[],
  evidence: Evidence | undefined,
): boolean {
  const isDirect = (path: string): boolean => {
    const answer = evidence?.ask("link", path);
    return !answer || ("known" in answer && answer.known.length === 0);
  };
  return (
    findings.every(({ rule, severity, path }) => severity === "low" || (RULES[kind].has(rule) && !path)) &&
    filesWritten(candidate).every(isDirect)
  );
}

/** The grant that would cover this call and others like it, if it is of such a kind. */
export function sameKindAs(
  candidate: CallToCover,
  findings: Finding[],
  evidence: Evidence | undefined,
): SameKind | undefined {
  const terms = asInstall(candidate) ?? asWrite(candidate);
  return terms && isOrdinary(terms.kind, candidate, findings, evidence) ? terms : undefined;
}
