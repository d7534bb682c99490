import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Readable } from "node:stream";
import { Command } from "commander";
import { afterAll, afterEach, describe, expect, it, vi } from "vitest";
import { registerCheck } from "../commands/check";

const folder = mkdtempSync(join(tmpdir(), "check-"));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => {
  vi.restoreAllMocks();
  process.exitCode = undefined;
});

function policyFile(text: string): string {
  const path = join(folder, "policy.yaml");
  writeFileSync(path, text);
  return path;
}

let output = "";

async function check(args: string[], chunks: Iterable<Buffer> | AsyncIterable<Buffer> = []) {
  output = "";
  vi.spyOn(process, "stdin", "get").mockReturnValue(Readable.from(chunks));
  vi.spyOn(process.stdout, "write").mockImplementation((text) => Boolean((output += text)));
  vi.spyOn(console, "log").mockImplementation((text) => (output += `${text}\n`));
  vi.spyOn(console, "error").mockImplementation(() => undefined);
  const program = new Command().exitOverride();
  registerCheck(program);
  await program.parseAsync(["check", ...args], { from: "user" });
  return { output, exit: process.exitCode ?? 0 };
}

async function checkLines(input: string | Buffer, { args = [], chunkSize = 65_536 } = {}) {
  const bytes = Buffer.from(input);
  const chunks = Array.from({ length: Math.ceil(bytes.length / chunkSize) }, (_, at) =>
    bytes.subarray(at * chunkSize, (at + 1) * chunkSize),
  );
  const { exit } = await check(["--jsonl", ...args], chunks);
  const answers = output
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return { exit, answers, verdicts: answers.map(({ verdict }) => verdict) };
}

describe("check COMMAND", () => {
  it.each([
    ["ls", "allow", 0],
    ["git push --force", "hold", 1],
    ["mkfs.ext4 /dev/sda", "block", 1],
  ])("%s: %s, exit %i", async (command, verdict, exit) => {
    expect(await check([command])).toEqual({
      exit,
      output: expect.stringMatching(`^${verdict} \\(score \\d+ of 10\\)`),
    });
  });

  it("prints inert, masked text, and the part at fault", async () => {
    await check(["TOKEN=abc123 echo '\x1b[2J\nallow'; git push --force"]);
    expect(output).toContain("  │ TOKEN=•••••• echo '⟨U+001B⟩[2J\n  │ allow'");
    expect(output).toContain("    at: git push --force\n");
  });

  it("refuses wrong usage, and a policy that cannot be used", async () => {
    await expect(check([])).rejects.toThrow(/either one command/);
    await expect(check(["ls", "--jsonl"])).rejects.toThrow(/either one command/);
    await expect(check(["ls", "--policy", join(folder, "none.yaml")])).rejects.toThrow(/no such file/);
    await expect(check(["ls", "--policy", policyFile("mode: off\ndeni: []")])).rejects.toThrow(
      /Line 2: deni .* Did you mean deny/,
    );
  });
});

describe("check --jsonl", () => {
  const LINES = [
    '{"command":"echo é😀","note":"ignored"}',
    '{"tool":"crm_delete_contact","args":{"id":"C-1"}}',
    '{"command":"rm -r old","context":"cron"}',
    '{"command":"rm -rf .","cwd":"/home/dev","home":"/home/dev"}',
  ];

  it("answers each line in the public shape, and exits 0", async () => {
    const { exit, answers, verdicts } = await checkLines(LINES.join("\n"));
    expect([exit, verdicts]).toEqual([0, ["allow", "hold", "block", "block"]]);
    expect(answers[0]).toEqual({ verdict: "allow", score: 0, display: "echo é😀", findings: [] });
  });

  it("reads a file however it was saved, and however it arrives", async () => {
    const clean = await checkLines(LINES.join("\n"));
    const windows = `\uFEFF${LINES.join("\r\n \r\n")}\r\n`;
    for (const input of [windows, Buffer.from(windows, "utf16le"), LINES.join("\r")])
      for (const chunkSize of [2, 3, 7, 65_536])
        expect(await checkLines(input, { chunkSize })).toEqual(clean);
  });

  it("answers a line before the next one comes", async () => {
    async function* slowly() {
      yield Buffer.from(`${LINES[0]}\n`);
      await vi.waitFor(() => expect(output).toContain('"allow"'), 20_000);
      yield Buffer.from(LINES[1]);
    }
    expect((await check(["--jsonl"], slowly())).output).toContain('"hold"');
  });

  it("reads a script at the working folder, and says where a finding is, or that it could not look", async () => {
    writeFileSync(join(folder, "ship.sh"), "true\ngit push --force\n");
    const lines = [{ cwd: folder }, { cwd: join(folder, "gone") }, { cwd: folder, backend: "docker" }];
    const { answers } = await checkLines(
      lines.map((line) => JSON.stringify({ command: "sh ship.sh", ...line })).join("\n"),
    );
    expect(answers.map(({ findings }) => findings)).toMatchObject([
      [{ rule: "force_push", path: join(folder, "ship.sh"), line: 2 }],
      [{ rule: "not_seen" }],
      [{ rule: "not_seen" }],
    ]);
    expect((await check([`sh ${folder}/ship.sh`])).output).toContain(`    in: ${folder}/ship.sh, line 2\n`);
  });

  it("judges by the given policy", async () => {
    const args = ["--policy", policyFile('mode: off\ndeny: ["echo *"]')];
    expect((await checkLines(LINES.join("\n"), { args })).verdicts).toEqual([
      "block",
      "allow",
      "allow",
      "block",
    ]);
  });

  it.each([
    ["{oops", /not valid JSON/],
    ["null", /Give either/],
    ['{"command":"ls","tool":"todo","args":{}}', /Give either/],
    ['{"tool":"todo"}', /args/],
    ['{"command":5}', /must be text/],
    ['{"command":"ls","context":"nightly"}', /context/],
    ['{"command":"ls","since":"yesterday"}', /since: expected the ISO time at which the session began/],
    ['{"command":"a\\u0000"}', /NUL/],
    [Buffer.from([0x22, 0xff, 0x22]), /not UTF-8/],
    ["[".repeat(100), /64 levels/],
    [JSON.stringify({ command: "a".repeat(1_100_000) }), /1 MiB/],
    ["a".repeat(3_000_000), /2 MiB/],
  ])("blocks bad line %#, goes on, and exits 2", async (line, cause) => {
    const { exit, answers, verdicts } = await checkLines(
      Buffer.concat([line, `\n${LINES[0]}`].map((part) => Buffer.from(part))),
    );
    expect([exit, verdicts]).toEqual([2, ["block", "allow"]]);
    expect(answers[0].findings[0].reason).toMatch(cause);
  });
});
