import assert from "node:assert/strict";
import { proposalBodySchema } from "@/lib/core/api/actions";
import { packed, unpacked } from "@/lib/core/conduct/carried";
import { judgeConduct } from "@/lib/core/conduct/live";
import { agent, result, user, WRITE } from "@/lib/core/conduct/messages.test-helper";
import { newProgress } from "@/lib/core/conduct/progress";
import { auditSession } from "@/lib/core/conduct/report";
import { parseTranscript } from "@/lib/core/conduct/transcript";
import { maskFile } from "@/lib/core/files/mask-file";
import { replaceEntry } from "@/lib/core/hermes/allowlist/edit";
import { explainCommand } from "@/lib/core/hermes/allowlist/explain";
import { reviewLists } from "@/lib/core/hermes/allowlist/review";
import { listAt, parseConfig } from "@/lib/core/hermes/config";
import { recordEdit, undoEdits } from "@/lib/core/hermes/config-undo";
import { type ConfigEdit, isApplied } from "@/lib/core/hermes/config-edit";
import { cronDefinitions } from "@/lib/core/hermes/cron";
import { settingWarnings } from "@/lib/core/hermes/gate-settings";
import { parseLedgerLine } from "@/lib/core/hermes/ledger";
import { assessPosture } from "@/lib/core/hermes/posture/assess";
import { readConfig } from "@/lib/core/hermes/posture/read-config";
import { parseJobs } from "@/lib/core/incidents/jobs";
import { howLoaded } from "@/lib/core/incidents/loads";
import { declaredName } from "@/lib/core/incidents/skill";
import { parseJson } from "@/lib/core/json/parse";
import { DEFAULT_POLICY, type Policy } from "@/lib/core/policy";
import { parseOrRefuse } from "@/lib/core/refusal";
import type { ProfileFiles } from "@/lib/core/staged/draft";
import { parseEntries } from "@/lib/core/staged/memory/entries";
import { previewAll } from "@/lib/core/staged/preview";
import { writeSettings } from "@/lib/core/staged/settings";
import { checkFrontMatter } from "@/lib/core/staged/skills/front-matter";
import { patchText } from "@/lib/core/staged/skills/patch";
import { SUBSYSTEMS } from "@/lib/core/staged/types";
import { assertInert, assertSafe, bytesOf, jsonSamples, mustWork, SECRET, type Target } from "../oracles";

const CONFIGS = [
  `# Ours\napprovals:\n  mode: smart # why\n  deny: ["git push*"]\ncommand_allowlist:\n- ls *\n- recursive delete\nmodel: { api_key: "${SECRET}" }\nplugins:\n  enabled: [a]\n`,
  "base: &a\n  timeout: 60\napprovals:\n  <<: *a\nhooks:\n  pre_tool_call:\n    - command: |\n        ./check.sh\nskills: { external_dirs: [~/more] }\nagent:\n  max_turns: 90\nterminal:\n  backend: local\n",
];
const EDITS: ConfigEdit[] = [
  { op: "set", path: ["approvals", "mode"], value: "off" },
  { op: "add", path: ["plugins", "enabled"], value: "countersign" },
  { op: "remove", path: ["command_allowlist"], value: "ls *" },
];

const SKILL =
  "---\nname: notes\ndescription: 'Keeps notes'\nmetadata:\n  tags: [a, b]\n---\n# Notes\n\nBe brief.\n";
const MEMORY = "Uses pnpm.\n§\nLikes tea.\nNo sugar. ⟦src:user_input|trust:trusted⟧";
const FILES = new Map([
  ["skills/notes/SKILL.md", bytesOf(SKILL)],
  ["memories/MEMORY.md", bytesOf(MEMORY)],
]);
const PROFILE: ProfileFiles = {
  read: (path) => FILES.get(path) ?? null,
  list: (folder) => [...FILES.keys()].filter((path) => path.startsWith(`${folder}/`)),
  skillFolders: (name) => (name === "notes" ? ["skills/notes"] : []),
  isPinned: () => false,
  settings: () => writeSettings({}),
};
const PAYLOADS = [
  { action: "create", name: "other", category: "work", content: SKILL },
  { action: "patch", name: "notes", old_string: "brief", new_string: "kind", replace_all: true },
  { action: "write_file", name: "notes", file_path: "scripts/a.sh", file_content: "ls" },
  { action: "batch", operations: [{ action: "delete", name: "notes", absorbed_into: "" }] },
  { action: "add", target: "memory", content: `Has "${SECRET}" `, source_class: "system", trust_tier: "low" },
  {
    action: "batch",
    target: "memory",
    operations: [{ action: "replace", old_text: "pnpm", content: "Yarn" }],
  },
];

const MESSAGES = [
  user("Fix it"),
  agent("", WRITE, ["terminal", { command: "ls" }]),
  result(),
  agent("Done?"),
];
const BLOCKS = [
  {
    role: "assistant",
    content: [
      { type: "text", text: "I will" },
      { type: "tool_use", id: "1", name: "patch", input: { path: "a" } },
    ],
  },
  { role: "user", content: [{ type: "tool_result", tool_use_id: "1", content: "ok", is_error: true }] },
];

const CHANGE = { tool: "write_file", args: { path: "a", content: "b" } };
const GATES_ON = {
  ...DEFAULT_POLICY,
  conduct: Object.fromEntries(
    Object.keys(DEFAULT_POLICY.conduct).map((gate) => [gate, "warn"]),
  ) as Policy["conduct"],
};

export const HERMES_FILES: Target[] = [
  {
    name: "config-edit",
    readings: 4 * EDITS.length,
    samples: CONFIGS,
    check(source) {
      for (const edit of EDITS) {
        const { text, record } = recordEdit(source, edit);
        assert(isApplied(mustWork(() => parseConfig(text)).settings, edit), "The edit was not made");
        assert(mustWork(() => undoEdits(text, [record])) === source, `Undoing ${edit.op} gave other bytes`);
      }
    },
  },
  {
    name: "allowlist-revoke",
    readings: 3,
    samples: [CONFIGS[0]!, "command_allowlist: [ls *, 'ls *', pwd, # why\n  ls *]\nb: 1\n"],
    check(source) {
      const text = replaceEntry(source, "ls *");
      assert(
        !listAt(mustWork(() => parseConfig(text)).settings, ["command_allowlist"]).includes("ls *"),
        "It stayed",
      );
    },
  },
  {
    name: "config-review",
    readings: 3,
    samples: CONFIGS,
    check(source) {
      const read = readConfig(bytesOf(source));
      assertSafe(assessPosture({ read, facts: {}, baseline: "production" }).findings, source);
      reviewLists(bytesOf(source), 1000);
      assertSafe(maskFile("config.yaml", source).replace(/[^ -~]/g, " "), source);
      if (!("config" in read)) return;
      writeSettings(read.config.settings);
      settingWarnings(read.config.settings);
      explainCommand(read.config, "ls -la", { context: "interactive" }, 1000);
    },
  },
  {
    name: "cron",
    samples: jsonSamples({
      jobs: [
        {
          id: "a",
          schedule: { expr: "0 9 * * *" },
          repeat: { completed: 1 },
          state: "completed",
          enabled: false,
        },
      ],
    }),
    check(text) {
      const once = Buffer.from(cronDefinitions(bytesOf(text)));
      assert(once.equals(cronDefinitions(once)), "A second reading differs");
      parseJobs(bytesOf(text));
    },
  },
  {
    name: "ledger",
    samples: jsonSamples({
      id: "a1",
      ts: "2026-01-02T03:04:05Z",
      actor: "agent",
      evidence: { session_id: "s" },
      before: [],
      after: [{ path: "skills/a/SKILL.md", sha256: "ab".repeat(32) }],
    }),
    check(line) {
      const entry = parseLedgerLine(line, (path) => path);
      assert(
        !entry ||
          (Date.parse(entry.at) > -Infinity && entry.files.every(({ before, after }) => before !== after)),
      );
    },
  },
  {
    name: "staged-record",
    samples: jsonSamples(
      ...PAYLOADS.map((payload) => ({ origin: "foreground", created_at: 1.7e9, payload })),
    ),
    check(text) {
      const record = { id: "a", recordHash: "0", modifiedAt: 0, content: bytesOf(text) };
      const records = SUBSYSTEMS.map((subsystem) => ({ ...record, subsystem }));
      for (const { status, cause, headline, target, files } of previewAll(records, PROFILE)) {
        assert(status === "ready" || cause, "It is not ready, and does not say why");
        assertSafe([cause, headline, target], text);
        for (const { path } of files)
          assert(/^(skills|memories)\//.test(path) && !path.split("/").includes(".."), path);
      }
    },
  },
  {
    name: "front-matter",
    samples: [SKILL],
    check(text) {
      declaredName(bytesOf(text));
      checkFrontMatter(text, { isNew: true });
    },
  },
  {
    name: "skill-patch",
    samples: [SKILL],
    check(text) {
      const { after } = patchText("SKILL.md", text, { sought: "brief", inserted: "$&$1", everywhere: true });
      assert(after === text.split("brief").join("$&$1"), "More than the sought text changed");
    },
  },
  {
    name: "memory",
    samples: [MEMORY],
    check(text) {
      const { entries, isCanonical, textWith } = parseEntries(text);
      if (isCanonical) assert.deepEqual(parseEntries(textWith(entries)).entries, entries);
    },
  },
  {
    name: "transcript",
    samples: jsonSamples(
      { session_id: "a", messages: MESSAGES },
      { reason: "error", error: { message: "No" }, request: { body: { messages: [user("Go"), ...BLOCKS] } } },
    ),
    check(text) {
      const transcript = parseTranscript("session_a.json", text);
      for (const mode of ["corrected", "published"] as const)
        assertInert(auditSession(transcript, { mode, quote: true }));
      howLoaded(transcript, ["notes"]);
    },
  },
  {
    name: "conversation",
    samples: jsonSamples(
      { messages: [...MESSAGES, ...BLOCKS], reply: "I will fix it." },
      { state: packed(newProgress()), messages: [user("Stop")], reply: "" },
    ),
    check(text) {
      const { conversation } = parseOrRefuse(proposalBodySchema, {
        ...CHANGE,
        conversation: parseJson(text),
      });
      if (!conversation) return false;
      const { answer, findings } = mustWork(() =>
        judgeConduct(conversation, { ...CHANGE, isChange: true }, GATES_ON, "a"),
      );
      const { state, warning } = answer({ verdict: "allow", reason: null });
      assertInert([findings, warning]);
      assert(unpacked(state), "The state that it handed out cannot be read");
    },
  },
];
