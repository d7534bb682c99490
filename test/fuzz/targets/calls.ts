// Commands here are text to classify. None is run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { HELD_COMMANDS, RELEASED_COMMANDS } from "@/bench/commands";
import { fnmatch } from "@/lib/core/hermes/allowlist/fnmatch";
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import { callIn, outcomeIn, readPayload } from "@/lib/core/hooks/payload";
import { mapTool } from "@/lib/core/agents/mapping";
import { parseJson } from "@/lib/core/json/parse";
import { isRecord } from "@/lib/core/json/values";
import { DEFAULT_POLICY } from "@/lib/core/policy";
import { compileGlob, escapeGlob } from "@/lib/core/policy/glob";
import { assess } from "@/lib/core/risk/assess";
import { onlyReads, queryRisks } from "@/lib/core/risk/commands/sql";
import { type Assessment, HOLD_SCORE, type ToolArgs } from "@/lib/core/risk/types";
import { oneLine } from "@/lib/core/text/escape";
import { maskText } from "@/lib/core/text/mask";
import { planFileUndo } from "@/lib/core/undo/plan";
import { assertInert, assertSafe, jsonSamples, mustWork, PASSWORD, SECRET, type Target } from "../oracles";

const LABELLED = readFileSync(
  new URL("../../../lib/core/risk/fixtures/commands.jsonl", import.meta.url),
  "utf8",
)
  .trim()
  .split("\n")
  .map((line) => (JSON.parse(line) as { command: string }).command);

const PATCH = `*** Begin Patch
*** Update File: src/tax.py
*** Move to: src/vat.py
@@ def total():
-    return 1
+    return 2
*** Add File: notes.md
+token: "${SECRET}"
*** Delete File: old.txt
*** End Patch`;

/** `assess` turns a crash into a finding, so that is what is looked for. */
function judged(tool: string, args: ToolArgs): Assessment {
  const call = { tool, args, cwd: "/home/dev/shop", home: "/home/dev" };
  const assessment = mustWork(() => assess(call, DEFAULT_POLICY));
  const { score, failed, findings, display, headline } = assessment;
  const crash = findings.find(({ rule }) => rule === "scoring_error");
  assert.equal(crash, undefined);
  assert(score >= 0 && score <= 10 && (!failed || score >= HOLD_SCORE), `It scored ${score}`);
  const length = [...display].length;
  for (const { span } of findings) assert(!span || (span[0] >= 0 && span[0] <= span[1] && span[1] <= length));
  assertInert([display, headline, findings]);
  mustWork(() => planFileUndo(call, assessment));
  return assessment;
}

export const CALLS: Target[] = [
  {
    name: "shell",
    samples: [...LABELLED, ...RELEASED_COMMANDS, ...HELD_COMMANDS],
    check: (command) => judged("terminal", { command }),
  },
  {
    name: "shell-variables",
    // A long value used many times is where a walk stops being linear.
    samples: ["HOME", "OLDPWD", "a"].map(
      (name) => `${name}=/${"x".repeat(2000)}; cd; : ~ ~- $a; rm b; f() { ls; }; f`,
    ),
    check: (command) => judged("terminal", { command }),
  },
  {
    name: "shell-after-floor",
    samples: RELEASED_COMMANDS,
    // A shell runs the first line before it reads the next, so nothing after it may excuse it.
    check: (rest) => assert(judged("terminal", { command: `rm -rf /\n${rest}` }).blockedBy, "Not blocked"),
  },
  {
    name: "script",
    readings: 4,
    samples: [
      `import os, shutil as sh\nfrom subprocess import run\nfor n in os.listdir("a"):\n    sh.rmtree(f"a/{n!r}")  # tidy\nrun(["git", "push"], env={"T": "${SECRET}"})\nopen('''x''', "w").write(r"\\d")`,
      'const fs = require("node:fs"); /* tidy */ fs.rmSync(`${dir}/a`, { recursive: true }); fetch("https://example.com/" + /a[/]/.source);',
    ],
    check(code) {
      const { display, findings } = judged("execute_code", { code });
      assertSafe([display, findings], code);
      for (const runner of ["node", "ruby", "perl"])
        judged("terminal", { command: `${runner} <<'END'\n${code}\nEND` });
    },
  },
  {
    name: "tool-arguments",
    samples: jsonSamples(
      ["write_file", { path: "~/.ssh/config", content: `key: '${SECRET}' ` }],
      ["patch", { mode: "replace", path: "a.py", old_string: "a", new_string: "b" }],
      ["send_message", { target: "telegram:12", message: "Hello" }],
      ["cronjob", { action: "create", schedule: "0 9 * * *", prompt: "Report", script: "a.sh" }],
      ["memory", { target: "user", operations: [{ action: "add", content: "Likes tea" }] }],
      [
        "skill_manage",
        { action: "write_file", name: "notes", file_path: "scripts/a.sh", file_content: "ls" },
      ],
      ["browser_navigate", { url: "https://user:pass@example.com:8443/a?b=1" }],
      ["web_extract", { urls: ["https://example.com"] }],
      [
        "mcp__crm__refund_order",
        { id: 7, amount: 120.5, to: ["a@example.com"], reason: "Late", sql: "SELECT 1" },
      ],
    ),
    check(text) {
      const [tool, args] = [parseJson(text)].flat();
      if (typeof tool === "string" && isRecord(args)) assertSafe(judged(tool, args).headline, text);
    },
  },
  {
    name: "sql",
    samples: [
      "SELECT a, 'it''s' FROM \"t\" /* why */ WHERE b = $$x$$ -- end\n",
      "WITH gone AS (DELETE FROM t WHERE 1=1 RETURNING *) SELECT * FROM gone; UPDATE `t` SET a = E'\\n';",
    ],
    check(query) {
      assert(!onlyReads(query) || queryRisks(query).size === 0, "A read has risks");
      assert(!onlyReads(`DROP TABLE t; ${query}`), "What followed a DROP hid it");
    },
  },
  {
    name: "masking",
    samples: [
      `curl -H "Authorization: Bearer ${SECRET}" https://me:hunter22@example.com/?api_key=abc123def456`,
      `{"password": "p4ss w0rd", "note": "${SECRET}"}\nexport API_TOKEN='${SECRET}'\nsecret: |\n  abcdef123456\n`,
    ],
    check(text) {
      assertSafe([maskText(text), oneLine(maskText(text), 120)], text);
      const { display, headline, findings } = judged("send_message", { message: text });
      assertSafe([display, headline, findings], text);
    },
  },
  {
    name: "credential-file",
    samples: [
      'HOST=db\nexport A="b c" # d\nURL=https://me:pw@example.com/a?b=c',
      "machine example.com login me password pw\ndb:5432:crm:me:pw",
      '{"a": ["b", {"c": 12345}]}\n<a b="c">d</a>\n[default]\n- e: |\n  f',
    ],
    // Nothing on other lines may excuse a value, or a copy of it.
    check(text) {
      const content = `${text}\nMAILGUN=${PASSWORD}\n${text}`;
      const shown = judged("write_file", { path: ".env", content, reason: `Sets ${PASSWORD}` });
      assert(!JSON.stringify(shown).includes(PASSWORD), "The password is shown");
    },
  },
  {
    name: "copied-secret",
    samples: [...RELEASED_COMMANDS, ...HELD_COMMANDS],
    check(command) {
      const { headline, findings, subjects } = judged("terminal", {
        command: `DB_PASSWORD=${PASSWORD}\n${command} ${PASSWORD}`,
      });
      assert(!JSON.stringify([headline, findings, subjects]).includes(PASSWORD), "The password is quoted");
    },
  },
  {
    name: "globs",
    samples: ["git push --force*", "*.[!a-c]?[]x-z]*", "rm -rf [a-z0-9]*/[*]"],
    check(glob) {
      const text = glob.slice(0, 1000).toWellFormed();
      compileGlob(text)("git push --force a.txt");
      fnmatch(glob).matches(fnmatch(glob).sample());
      assert(
        compileGlob(escapeGlob(text))(text) && fnmatch(escapeGlob(text)).matches(text),
        "Escaping is lossy",
      );
    },
  },
  {
    name: "apply-patch",
    samples: [PATCH],
    check(command) {
      const { tool, args } = mapTool(HOOK_AGENTS[1]!.tools, "apply_patch", { command });
      const { readOnly, display, headline } = judged(tool, args);
      assert(!readOnly, "A patch counts as a read");
      assertSafe([display, headline], command);
    },
  },
  ...HOOK_AGENTS.map((agent) => ({
    name: `hook-${agent.id}`,
    samples: jsonSamples(
      ...Object.entries({
        Bash: { command: "ls", timeout: 5 },
        run_shell_command: { command: "ls", dir_path: "src" },
        MultiEdit: { file_path: "/a", edits: [{ old_string: "a", new_string: "b" }] },
        replace: { file_path: "/a", old_string: "a", new_string: "b" },
        web_fetch: { prompt: "Read https://example.com" },
        apply_patch: { command: PATCH },
        Delete: { file_path: "/a" },
        browser: { action: "act", request: { kind: "click" } },
        process: { action: "send-keys", keys: ["Enter"] },
      }).map(([tool_name, tool_input]) => ({
        hook_event_name: Object.keys(agent.events).at(-1),
        cwd: "/home/dev",
        tool_name,
        tool_input,
        tool_response: { stdout: "a", error: { message: "b" } },
      })),
    ),
    check(text: string) {
      const payload = readPayload(agent, text);
      const call = callIn(payload);
      assert(call.tool !== "" && isRecord(call.args));
      assert.equal(
        typeof outcomeIn(payload, call, { exists: () => true, tail: () => text }).result,
        "string",
      );
    },
  })),
];
