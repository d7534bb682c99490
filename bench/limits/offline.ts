import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gzipSync } from "node:zlib";
import { LIMITS } from "@/lib/core/limits";
import { MAX_POLICY_BYTES } from "@/lib/core/policy/yaml";
import { FORMAT } from "@/lib/services/backup/format";
import { exportLines, SAMPLE_KEY, sampleEntries } from "@/test/audit";
import { RELEASED_COMMANDS } from "../commands";
import {
  callOfBytes,
  COMMAND_SHAPES,
  type Cost,
  filled,
  type Limit,
  MIB,
  nestedCall,
  runCapped,
  type Workload,
} from "./trial";

/** A number is the length of a file with nothing written in it. */
type Files = Record<string, string | Buffer | number>;

function inFolder(files: Files, run: (folder: string) => Cost): Cost {
  const folder = fs.mkdtempSync(join(tmpdir(), "countersign-limits-"));
  try {
    for (const [name, content] of Object.entries(files)) {
      const path = join(folder, name);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, typeof content === "number" ? "" : content);
      if (typeof content === "number" && content > 0) fs.truncateSync(path, content);
    }
    return run(folder);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
}

function several<T>(count: number, make: (n: number) => T): T[] {
  return Array.from({ length: count }, (_, n) => make(n));
}

const filesOf = (count: number, make: (n: number) => [string, Files[string]]): Files =>
  Object.fromEntries(several(count, make));
const runOn = (command: string, files: Files): Cost =>
  inFolder(files, (folder) => runCapped([...command.split(" "), folder]));
const check = (...lines: string[]): Cost => runCapped(["check", "--jsonl"], lines.join("\n"));
const withPolicy = (text: string): Cost =>
  inFolder({ "policy.yaml": text }, (folder) =>
    runCapped(["check", "--policy", join(folder, "policy.yaml"), "ls"]),
  );
const snapshot = (files: Files): Cost =>
  inFolder({ "home/config.yaml": "", ...files }, (folder) =>
    runCapped([folder], "", ["--import=tsx", "bench/limits/snapshot.ts"]),
  );

const skill = (name: string, length = 4000): string =>
  filled(
    length,
    "Read the notes, then run `git status` and sum them up.\n",
    `---\nname: ${name}\ndescription: Notes\n---\n`,
  );
const record = (payload: object): string => JSON.stringify({ payload });
const creation = (name: string, length?: number): object => ({
  action: "create",
  name,
  content: skill(name, length),
});
const staged = (text: string, subsystem = "skills"): Cost =>
  runOn("staged", { "config.yaml": "", [`pending/${subsystem}/a.json`]: text });
const backlog = (count: number, length?: number): Cost =>
  runOn("staged", {
    "config.yaml": "",
    ...filesOf(count, (n) => [`pending/skills/${n}.json`, record(creation(`s${n}`, length))]),
  });

function restoreLineOf(bytes: number): Cost {
  const opening = `{"format":"${FORMAT}"`;
  const rest = bytes - opening.length;
  const block = gzipSync(" ".repeat(MIB));
  const parts = [gzipSync(opening + " ".repeat(rest % MIB)), ...several(Math.floor(rest / MIB), () => block)];
  return inFolder({ backup: Buffer.concat(parts) }, (folder) =>
    runCapped(["restore", join(folder, "backup"), "--data", join(folder, "data")]),
  );
}

function sessionOf(bytes: number): Files[string] {
  const exchange = `{"role":"user","content":"Go on"},{"role":"assistant","content":"${"Some words. ".repeat(300)}"},`;
  return bytes > 129 * MIB
    ? bytes
    : filled(bytes, exchange, '{"messages":[', '{"role":"user","content":"Thanks"}]}');
}

function limit(name: string, size: number, refusal: RegExp, attempt: Limit["attempt"]): Limit {
  return { name, size, refusal, attempt };
}

export const OFFLINE_LIMITS: Limit[] = [
  limit("Bytes of a call", LIMITS.requestBytes, /2 MiB/, (bytes) => check(callOfBytes(bytes))),
  limit("Bytes of a command", LIMITS.commandBytes, /[12] MiB/, (bytes) =>
    check(JSON.stringify({ command: COMMAND_SHAPES["one-letter steps"]!(bytes) })),
  ),
  limit("Levels of JSON", LIMITS.nesting, /64 levels/, (levels) => check(nestedCall(levels))),
  limit("Levels of shell", LIMITS.nesting, /64 levels/, (levels) =>
    check(JSON.stringify({ command: `${"echo $(".repeat(levels)}ls${")".repeat(levels)}` })),
  ),
  limit("Bytes of a policy", MAX_POLICY_BYTES, /256 KiB|2 MiB/, (bytes) =>
    withPolicy(filled(bytes, '  - { match: "*set_price", score: "args.price < 5 ? 6 : 3" }\n', "tools:\n")),
  ),
  limit("Characters of CEL", 1000, /1,?000 characters/, (length) =>
    withPolicy(`tools: [{ match: a, score: "${filled(length, " + args.quantity_ordered", "1", "+ 1")}" }]`),
  ),
  limit("Bytes of config.yaml", 2 * MIB, /2 MiB/, (bytes) =>
    runOn("review", {
      "config.yaml": filled(
        bytes,
        "  - name: a model\n    base_url: https://models.example/v1\n",
        "custom_providers:\n",
      ),
    }),
  ),
  limit("Bytes of a staged record", 8 * MIB, /8 MiB/, (bytes) =>
    staged(filled(bytes, "Some words. ", '{"summary":"', `",${record(creation("a")).slice(1)}`)),
  ),
  limit("Characters of a staged skill", 100_000, /100,000/, (length) =>
    staged(record(creation("a", length))),
  ),
  limit("Skill operations", 20, /\b20\b.*operations|operations.*\b20\b/, (count) =>
    staged(record({ action: "batch", operations: several(count, (n) => creation(`s${n}`)) })),
  ),
  limit("Memory operations", 1000, /(limit|most).*1,?000/, (count) =>
    staged(
      record({
        action: "batch",
        target: "memory",
        operations: several(count, (n) => ({ action: "add", content: `Fact ${n % 50}` })),
      }),
      "memory",
    ),
  ),
  limit("Staged records", 5000, /(limit|most|more than|oldest).*5,?000/i, (count) => backlog(count, 200)),
  limit("Bytes of a scanned file", 2 * MIB, /2 MiB/, (bytes) =>
    runOn("skills scan", { "SKILL.md": skill("a", bytes) }),
  ),
  limit("Scanned files", 20_000, /(over|than|limit of) 20,000/i, (count) =>
    runOn("skills scan", { "SKILL.md": skill("a"), ...filesOf(count - 1, (n) => [`${n}.txt`, 0]) }),
  ),
  limit("Bytes of a session", 128 * MIB, /128 MiB/, (bytes) =>
    runOn("sessions audit", { "session_a.json": sessionOf(bytes) }),
  ),
  limit("Bytes of a backup's line", 64 * MIB, /64 MiB/, restoreLineOf),
  limit("Bytes of a snapshot", 512 * MIB, /512 MiB/, (bytes) => snapshot({ "work/a": bytes })),
  limit("Files of a snapshot", 20_000, /20,000 files/, (count) =>
    snapshot(filesOf(count, (n) => [`work/${n}`, String(n)])),
  ),
];

export const USUAL_INPUTS: Workload[] = [
  {
    name: "Commands checked",
    size: 2000,
    attempt: (count) =>
      check(
        ...several(count, (n) =>
          JSON.stringify({ command: RELEASED_COMMANDS[n % RELEASED_COMMANDS.length] }),
        ),
      ),
  },
  {
    name: "Allowlist entries",
    size: 100,
    attempt: (count) =>
      runOn("review", {
        "config.yaml": JSON.stringify({ command_allowlist: several(count, (n) => `npm run job${n} *`) }),
      }),
  },
  { name: "Staged skills", size: 100, attempt: backlog },
  {
    name: "Scanned skills",
    size: 100,
    attempt: (count) =>
      runOn(
        "skills scan",
        filesOf(count, (n) => [`s${n}/SKILL.md`, skill(`s${n}`)]),
      ),
  },
  {
    name: "Exported records",
    size: 20_000,
    attempt: (count) =>
      runCapped(
        ["audit", "verify", "-", "--key", SAMPLE_KEY.text],
        exportLines(sampleEntries(count)).join("\n"),
      ),
  },
];
