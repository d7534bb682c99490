import fc from "fast-check";
import { expect, it } from "vitest";
import { mirroredContent } from "./content";
import { commitMessage } from "./message";
import { mirroredPath } from "./paths";
import { parseRemote } from "./remote";

const mirrored = (path: string, content: string | Buffer) =>
  Buffer.from(mirroredContent(path, Buffer.from(content))).toString();
const awkward = fc
  .array(
    fc.constantFrom(".", "/", "git", "~1", "\\", "\n", "\r", "\u200c", '"', " ", "%", "é".repeat(99), ": "),
  )
  .map((parts) => parts.join(""));

it("gives any path names that git and a checkout take as plain files", () => {
  const check = (path: string) => {
    for (const name of mirroredPath(path).split("/")) {
      expect(name).toMatch(/^(?!\.|git~1)[^\\"\p{C}]+$/u);
      expect(Buffer.byteLength(name)).toBeLessThanOrEqual(255);
    }
  };
  fc.assert(fc.property(awkward, check), { seed: 9 });
  expect(mirroredPath("skills/café/read me.md")).toBe("skills/café/read me.md");
});

it("lets no text add a line to a message, or speak to a code host", () => {
  const message = (text: string) =>
    commitMessage([{ path: text, before: null, after: "a" }], {
      id: "1",
      profile: "p",
      route: "outside",
      session: `s${text}`,
      tool: `t${text}`,
    });
  fc.assert(
    fc.property(awkward, (text) => message(text).split(/[\r\n]/).length === 8),
    { seed: 9 },
  );
  expect(message("[skip ci] fixes #1 @all")).not.toMatch(/[[#@]/);
});

it("masks a config wherever it may hold a secret, and keeps the rest", () => {
  const text = mirrored(
    "config.yaml",
    `model: {default: claude-sonnet-4-20250514, api_key: "\${MODEL_KEY}", max_tokens: 4096}
shared: &login LEAK
# old: 0123456789abcdef0123LEAK
mcp_servers:
  crm:
    url: https://crm.example/hook/Zx81Zx81Zx81Zx81LEAK?code=LEAK
    args: [--login, LEAK]
    headers:
      X-Team: |
        LEAK
    env: {DSN: LEAK}
    password: two LEAK words
approvals: {mode: manual}
`,
  );
  expect(text).not.toContain("LEAK");
  for (const kept of ["claude-sonnet-4-20250514", "${MODEL_KEY}", "4096", "crm.example", "mode: manual"])
    expect(text).toContain(kept);
});

it("keeps a clean file's bytes, masks any encoding, and leaves out what it cannot mask", () => {
  expect(mirrored("skills/a/SKILL.md", "\uFEFFOne\r\nTwo")).toBe("\uFEFFOne\r\nTwo");
  expect(mirrored("skills/a/a.txt", Buffer.from("\uFEFFpassword=hunter22\r\n", "utf16le"))).toBe(
    "password=••••••\n",
  );
  expect(mirrored("skills/a/a.png", Buffer.from([0x89, 0xff, 0]))).toContain("it is not text");
  expect(mirrored("skills/a/token.txt", "hunter22")).toContain("holds credentials");
  expect(mirrored("config.yaml", "a: [hunter22")).toContain("not valid YAML");
});

it("takes the credential out of an address", () => {
  expect(parseRemote("https://tok@git.example/a.git", "main")).toEqual({
    address: "https://git.example/a.git",
    branch: "main",
    credential: btoa("tok:"),
  });
  expect(parseRemote("git@git.example:team/a.git", "a/b").address).toBe("git@git.example:team/a.git");
});

it.each([
  ["ext::sh hunter22", "main", "https or ssh address"],
  ["me:hunter22@git.example/a.git", "main", "https or ssh address"],
  ["https://me:12/hunter22@git.example/a.git", "main", "Percent-encode"],
  ["http://me:hunter22@git.example/a.git", "main", "must use https"],
  ["ssh://me:hunter22@git.example/a.git", "main", "Use a key"],
  ["/srv/a.git", "+main", "COUNTERSIGN_MIRROR_BRANCH"],
])("refuses %s on %s without quoting it", (url, branch, cause) => {
  expect(() => parseRemote(url, branch)).toThrow(cause);
  expect(() => parseRemote(url, branch)).not.toThrow("hunter22");
});
