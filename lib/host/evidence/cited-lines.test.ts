import { describe, expect, it } from "vitest";
import { keepsResult } from "@/lib/core/gate/result";
import { MASK } from "@/lib/core/text/mask";
import { CWD, project } from "./project.test-helper";

const KEY = "q7Lm2Xv9Rt4Zp8Kw";
const PUSH = "git push --force origin main";
const lines = (...texts: string[]) => `${texts.join("\n")}\n`;

async function judged(files: Record<string, string>, command = "sh run.sh") {
  const { gathered: _sent, leaves: _raw, ...shown } = (await project({ files })).judge(command);
  return shown;
}

describe("a script's secrets", () => {
  const signed = (token: string) =>
    `curl -X DELETE -H "Authorization: Bearer ${token}" https://api.acme.io/v1/users/7`;
  it.each<[string, Record<string, string>, string?, string?]>([
    ["a variable that a later line uses", { "run.sh": lines(`TOKEN=${KEY}`, signed("$TOKEN")) }],
    ["a variable with no telling name", { "run.sh": lines(`X=${KEY}`, signed("$X")) }],
    ["an operand", { "run.sh": lines(`API_KEY=${KEY}`, "acmectl users delete 7 $API_KEY") }],
    ["an address", { "run.sh": lines(`psql postgres://app:${KEY}@db.acme.io/crm -c 'DROP TABLE leads'`) }],
    [
      "a short password in a flag",
      { "run.sh": lines("mysql -u root -pabc12 -e 'DROP DATABASE crm'") },
      "abc12",
    ],
    ["a comment nearby", { "run.sh": lines(`# was ${KEY}`, PUSH) }],
    [
      "a key in a here-document",
      {
        "run.sh": lines(
          `cat > k <<EOF && ${PUSH}`,
          "-----BEGIN PRIVATE KEY-----",
          KEY.repeat(4),
          "-----END PRIVATE KEY-----",
          "EOF",
        ),
      },
    ],
    [
      "a secrets file that it writes",
      { "run.sh": lines("cat > .env <<EOF", "MAPS=plain-word-77", "EOF", PUSH) },
      "plain-word-77",
    ],
    ["a value that picks a branch", { "run.sh": lines(`TOKEN=${KEY}`, `[ "$TOKEN" = ${KEY}x ] || ${PUSH}`) }],
    [
      "another file's variable",
      { "run.sh": lines(". ./lib.sh", signed("$X")), "lib.sh": lines("X=q7Lm2Xv9", PUSH) },
      "q7Lm2Xv9",
    ],
    [
      "a Makefile's default",
      { Makefile: lines("TOKEN ?= hunter22", "ship:", `\t${signed("$(TOKEN)")}`) },
      "hunter22",
      "make ship",
    ],
    [
      "a package script",
      { "package.json": JSON.stringify({ scripts: { a: "NPM_TOKEN=hunter22 npm publish" } }, null, 1) },
      "hunter22",
      "npm run a",
    ],
    [
      "Python",
      {
        "a.py": lines(
          "import requests",
          'token = "hunter22"',
          'requests.delete("https://api.acme.io/u/7", headers={"Authorization": token})',
        ),
      },
      "hunter22",
      "python3 a.py",
    ],
    [
      "JavaScript",
      {
        "a.js": lines(
          `const apiKey = "${KEY}";`,
          'require("child_process").execSync(`acmectl users delete ${apiKey}`);',
        ),
      },
      KEY,
      "node a.js",
    ],
    [
      "SQL",
      { "a.sql": lines("ALTER USER app WITH PASSWORD 'hunter22';", "DROP TABLE leads;") },
      "hunter22",
      "psql -h db.acme.io -f a.sql",
    ],
    [
      "a file that the call edits",
      { "run.sh": lines("PASSWORD=hunter22", PUSH, "echo a") },
      "hunter22",
      "sed -i s/echo/printf/ run.sh; sh run.sh",
    ],
  ])("stay out of all that is shown: %s", async (_, files, secret = KEY, command = undefined) => {
    const shown = await judged(files, command);
    expect(shown.verdict).toBe("hold");
    expect(JSON.stringify(shown.findings.map(({ excerpt }) => excerpt))).toContain(MASK);
    expect(JSON.stringify(shown).toLowerCase()).not.toContain(secret.toLowerCase());
  });

  it("stay out of a released call's words, and its result is not kept", async () => {
    const shown = await judged({ "run.sh": lines("PASSWORD=abc12", "acmectl sync $PASSWORD") });
    expect([shown.verdict, keepsResult(shown)]).toEqual(["allow", false]);
    expect(JSON.stringify(shown)).not.toContain("abc12");
    expect(keepsResult(await judged({ "run.sh": "acmectl sync" }))).toBe(true);
  });

  it.each<Record<string, string>>([
    { "run.sh": lines("TOKEN=sales_2026", "dropdb $TOKEN") },
    { "run.sh": lines(". ./lib.sh", "dropdb $TOKEN"), "lib.sh": "TOKEN=sales_2026" },
  ])("hide no target that is only named like one", async (files) => {
    expect((await judged(files)).headline).toContain("sales_2026");
  });

  it.each([`PASSWORD=x;${PUSH}`, `TOKEN="$(${PUSH})"`, `curl https://a:b@acme.io/;${PUSH} #@x`])(
    "hide no step: %s",
    async (line) => {
      expect((await judged({ "run.sh": line })).findings[0]!.excerpt!.cited[0]).toContain(PUSH);
    },
  );

  it("hold no script for being many", async () => {
    const settings = Array.from({ length: 500 }, (_, index) => `TOKEN_${index}=${KEY}${index}`);
    const shown = await judged({ "run.sh": lines(...settings, "acmectl sync $TOKEN_7") });
    expect(shown.verdict).toBe("allow");
    expect(JSON.stringify(shown)).not.toContain(KEY);
  });
});

describe("an excerpt", () => {
  it("has the whole statement, two lines on each side, and the way to it", async () => {
    const files = {
      Makefile: lines("tidy:", "\tsh run.sh"),
      "run.sh": lines("echo start", "sh bin/ship.sh"),
      "bin/ship.sh": lines("# 1", "# 2", "# \u202E3", "git push \\", "  --force", "# 6", "# 7", "# 8"),
    };
    expect((await judged(files, "make tidy")).findings[0]).toMatchObject({
      path: `${CWD}/bin/ship.sh`,
      line: 4,
      excerpt: { before: ["# 2", "# ⟨U+202E⟩3"], cited: ["git push \\", "  --force"], after: ["# 6", "# 7"] },
      via: [
        { path: `${CWD}/Makefile`, line: 2 },
        { path: `${CWD}/run.sh`, line: 2 },
      ],
    });
  });

  it("keeps the step of a padded line", async () => {
    const padding = `echo ${"a".repeat(3000)}`;
    const { findings } = await judged({ "run.sh": `${padding}; ${PUSH}; ${padding}` });
    expect(findings[0]!.excerpt!.cited).toEqual([
      expect.stringMatching(/^…a{78}; git push --force .{300,420}…$/),
    ]);
  });

  it("is made for a few lines only, and for none that is released", async () => {
    const steps = Array.from({ length: 8 }, (_, index) => `${PUSH}${index}\ndropdb crm${index}`);
    const { findings } = await judged({ "run.sh": lines(...steps, "rm -rf absent") });
    expect(findings.filter(({ line }) => line)).toHaveLength(17);
    expect(findings.map(({ excerpt }) => excerpt !== undefined).lastIndexOf(true)).toBe(7);
  });

  it("of a secrets file has no other line and no value", async () => {
    const { findings } = await judged({ ".env": lines("A=one", `B=two ${PUSH}`, "C=three") }, ". ./.env");
    expect(findings[0]!.excerpt).toEqual({ before: [], cited: [`B=${MASK} ${PUSH}`], after: [] });
  });
});
