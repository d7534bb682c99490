import { existsSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { parseConfig, settingAt } from "./config";
import { configDiff } from "./config-diff";
import { type EditRecord, recordEdit } from "./config-undo";
import {
  missingChanges,
  planConnect,
  planDisconnect,
  planWriteGates,
  settingWarnings,
  writeGates,
} from "./gate-settings";

const RECORDED = "../shared/hermes/recorded";
const CONFIG = "# mine\nmodel:\n  api_key: ${KEY}\napprovals:\n  single_query_mode: 'deny' # careful\n";
const read = (text: string) => parseConfig(text).settings;

function connected(source: string, earlier: EditRecord[] = [], options = {}) {
  const start = { after: source, records: earlier };
  const { after: text, records } = planConnect(start, options).at(-1) ?? start;
  const stored: EditRecord[] = JSON.parse(JSON.stringify(records));
  return { text, records: stored, undo: (current: string) => planDisconnect(current, stored) };
}

/** As releases that also set the transport and single-query mode left it. */
function connectedEarlier(source: string) {
  let { text, records } = connected(source);
  for (const [path, value] of [
    ["security.approval.transport", "countersign"],
    ["approvals.single_query_mode", "approve"],
  ] as const) {
    if (settingAt(read(text), path.split(".")) === value) continue;
    const edited = recordEdit(text, { op: "set", path: path.split("."), value });
    [text, records] = [edited.text, [...records, edited.record]];
  }
  return { text, records };
}

describe("connecting", () => {
  it("loads the plugin, and changes nothing about Hermes's own approvals", () => {
    expect(read(connected(CONFIG).text)).toEqual({
      ...read(CONFIG),
      plugins: { enabled: ["countersign"], hook_callback_timeout: 330 },
    });
  });

  it("leaves a long enough timeout", () => {
    for (const seconds of [0, 600]) {
      const { text } = connected(`${CONFIG}plugins: {hook_callback_timeout: ${seconds}}`);
      expect(read(text)).toMatchObject({ plugins: { hook_callback_timeout: seconds } });
    }
  });

  it.each([
    CONFIG,
    "",
    "approvals: {single_query_mode: approve}\n",
    "security: {approval: {transport: phone}}\n",
  ])("again takes back what an earlier release set, and only that: %j", (source) => {
    const earlier = connectedEarlier(source);
    const { text, records, undo } = connected(earlier.text, earlier.records);
    expect([text, undo(text)]).toEqual([connected(source).text, source]);
    expect(planConnect({ after: text, records })).toEqual([]);

    const edited = connected(`# later\n${earlier.text}later: 1\n`, earlier.records).text;
    expect(read(edited)).toEqual({ ...read(text), later: 1 });
  });

  it("again leaves single-query mode when told to, or when no record says who set it", () => {
    const { text, records } = connectedEarlier(CONFIG);
    for (const again of [connected(text, records, { keepSingleQuery: true }), connected(text)]) {
      expect(again.text).not.toContain("transport");
      expect(settingWarnings(read(again.text))).toEqual([
        expect.stringContaining("single_query_mode is approve"),
      ]);
    }
  });

  it("shows a change without the secret or the escape sequence beside it", () => {
    const before = `api_key: sk-${"a1B2".repeat(10)}\r\n# \u001b[2J\r\n`;
    const diff = configDiff(before, `${before}b: 1\r\n`).join("\n");
    expect(diff).toMatch(/\n\+ b: 1$/);
    expect(diff).not.toMatch(/a1B2a1B2|\r/);
    expect(diff).not.toContain("\u001b");
  });

  it.each([
    "model:\n  api_key: >-\n    Hunter2Hunter2\n",
    "\uFEFFmodel:\r\n  api_key:\r\n    Hunter2Hunter2\r\n",
    "args:\n  - --token\n  - Hunter2Hunter2\n",
    "args: [--password, Hunter2Hunter2]\n",
    `pem: |\n  -----BEGIN PRIVATE KEY-----\n  ${"Hunter2".repeat(8)}\n  -----END PRIVATE KEY-----\n`,
  ])("masks a secret that stands apart from its name: %j", (before) => {
    const diff = configDiff(before, `${before}b: 1\n`).join("\n");
    expect(diff).toMatch(/••••••[^]*\n\+ b: 1$/);
    expect(diff).not.toContain("Hunter2");
  });

  it("warns of settings that weaken the gate or ask twice", () => {
    expect(settingWarnings(read(CONFIG))).toEqual([]);
    const text =
      "approvals: {mode: off}\nmemory: {write_approval: yes}\nhooks: {pre_tool_call: [{command: x}]}";
    expect(settingWarnings(read(text)).map((warning) => warning.split(" ")[0])).toEqual([
      "approvals.mode",
      "hooks.pre_tool_call",
    ]);
  });
});

describe("the write gates", () => {
  it("are read as Hermes reads them", () => {
    const isOn = (value: string) => writeGates(read(`memory: {write_approval: ${value}}`)).memory;
    const on = ["true", "yes", "On", '"1"', "' Enabled '", "approve"];
    expect([...on, "1", "y", "no", "null", "[true]"].filter(isOn)).toEqual(on);
  });

  it("are turned on only where they are off, and taken back exactly", () => {
    const before = "memory:\r\n  write_approval: yes\r\nskills:\r\n  write_approval: 1 # mine\r\n";
    const steps = planWriteGates({ after: before, records: [] });
    expect(steps.map(({ after }) => after)).toEqual([before.replace(": 1", ": true")]);
    expect(planDisconnect(steps[0]!.after, steps[0]!.records)).toBe(before);
  });
});

describe("disconnecting", () => {
  it("keeps later edits", () => {
    const { text, undo } = connected(CONFIG);
    const later = text
      .replace("- countersign\n", "- countersign\n    - other # theirs\n")
      .replace("330", "500");
    expect(undo(`${later}# the end\n`)).toBe(
      `${CONFIG}plugins:\n  enabled:\n    - other # theirs\n  hook_callback_timeout: 500\n# the end\n`,
    );
  });

  it("takes out what names the plugin when the records are lost", () => {
    const settings = read(planDisconnect(connectedEarlier(CONFIG).text, []));
    expect(JSON.stringify(settings)).not.toContain("countersign");
  });

  it("restores any config: the bytes if untouched, the settings if Hermes rewrote it", () => {
    const some = (model) => fc.record(model, { requiredKeys: [], noNullPrototype: true });
    const names = fc.subarray(["one", "two words", "#3"]);
    const settings = some({
      model: some({ note: fc.constantFrom("a\nb\n", "é: 😀", "") }),
      plugins: some({
        enabled: names,
        disabled: fc.constantFrom([], ["countersign"], ["x", "countersign"]),
        hook_callback_timeout: fc.constantFrom(30, 0, null),
      }),
      security: some({ approval: some({ transport: fc.constantFrom("builtin", "${T}", null) }) }),
      approvals: some({ single_query_mode: fc.constantFrom("deny", "approve", false) }),
    });
    const style = fc.record({
      indent: fc.constantFrom(2, 3, 4),
      indentSeq: fc.boolean(),
      collectionStyle: fc.constantFrom("any", "flow"),
      nullStr: fc.constantFrom("", "~"),
      lineWidth: fc.constantFrom(20, 80),
    });
    const saved = fc.tuple(
      fc.constantFrom("", "\uFEFF", "# top\n"),
      fc.constantFrom("\n", "\r\n"),
      fc.boolean(),
    );
    fc.assert(
      fc.property(settings, style, style, saved, (value, first, second, [start, newline, trim]) => {
        const written = (start + stringify(value, { ...first, aliasDuplicateObjects: false })).replaceAll(
          "\n",
          newline,
        );
        const source = trim ? written.trimEnd() : written;
        const { text, undo } = connected(source);
        expect(missingChanges(read(text))).toEqual([]);
        expect(undo(text)).toBe(source);
        expect(read(undo(stringify(read(text), { ...second, sortMapEntries: true })))).toEqual(read(source));
      }),
      { seed: 7, numRuns: 300 },
    );
  });

  it.skipIf(!existsSync(RECORDED))(
    "restores configs recorded from Hermes (skipped without ../shared)",
    () => {
      for (const name of ["config.before-always.yaml", "config.after-always.yaml"]) {
        const source = readFileSync(`${RECORDED}/${name}`, "utf8");
        const { text, undo } = connected(source);
        expect(undo(text)).toBe(source);
        expect(undo(`# later\n${text}`)).toBe(`# later\n${source}`);
      }
    },
  );
});
