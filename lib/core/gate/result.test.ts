import { expect, it } from "vitest";
import { MASK } from "../text/mask";
import { keptResult, readableResult } from "./result";

it.each([
  ['{"output": "one\\ntwo\\n", "exit_code": 0, "error": null}', "output: one\n  two\nexit_code: 0"],
  [{ ok: true, rows: [1] }, "ok: true\nrows: [1]"],
  ['{"output": "cut sho', '{"output": "cut sho'],
  [null, "null"],
])("reads %j", (result, text) => {
  expect(readableResult(result)).toBe(text);
});

const LINE = "«MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj»";
const pem = (kind: string) => [`-----BEGIN ${kind}-----`, LINE, LINE, "«dGFpbA==»", `-----END ${kind}-----`];
const KEY = pem("PRIVATE KEY");
const led = (lines: string[], lead: (n: number) => string) =>
  lines.map((line, n) => lead(n + 8) + line).join("\n");

// What stands between « and » must become a mask, and nothing else may change.
it.each([
  led(KEY, () => "-"),
  led(KEY, (n) => `${String(n).padStart(6)}\t`),
  led(KEY, (n) => `deploy/a.txt:${n}:`),
  led(KEY, (n) => `${n}|`),
  KEY.slice(0, 2).join("\n"),
  KEY.slice(2).join("\n"),
  KEY.slice(1, 3).join("\n"),
  pem("CERTIFICATE").join("\n").replace(/[«»]/g, ""),
  `-ghp_«${"Ex4mple".repeat(5)}»`,
  "postgres://app:«ab&cd»@db/crm and mysql://app:«a;rm|b»@db",
  "DB_PASSWORD=«ab&cd»\nDB_PASS=«a b;cat|$(c)»\nPORT=80",
  "connecting with password=«ab&cd» as app",
  "GET /a?token=«abc»&page=2",
  "web-1  | MAILGUN=«key-3ax6xnjp»\nweb-1  | CC=gcc",
  "diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -1,2 +1,2 @@\n HOST=db\n-a=«old»\n+a=«new»\ndiff --git a/b b/b\n+a=new",
  "./.netrc:1:machine example.com login ann password «swordfish»\n./a.txt:1:a=b",
  "==> .pgpass <==\ndb:5432:crm:app:«swordfish»\n==> a.txt <==\nhello",
  "config/.env\n3:mail=«swordfish»\n\nsrc/a.js\n1:mail=plain",
  '"Env": [\n  "MAILGUN=«key-3ax6xnjp»",\n  "PATH=/usr/bin"\n]\nMAILGUN: «key-4by7yo2q»\nERROR: E0432',
  "db.password=«a&b=c d»\nmongodb://app:«a/b'c»@db and https://example.com:8080/@ann",
  `[cut]\n«AQEAu1SU1Lf»\n${KEY.slice(2).join("\n")}`,
  `Private-Lines: 1\n${LINE}\nPrivate-MAC: 00`,
  "token: «hunter22»\nLogged in with «hunter22».",
])("keeps %j", (marked) => {
  const output = marked.replace(/[«»]/g, "");
  const expected = marked.replace(/«[^»]*»/g, MASK);
  const kept = (result: unknown) => keptResult({ keepsResult: true }, result)?.result;
  expect(kept(output)).toBe(expected);
  expect(kept(JSON.stringify({ output }))).toBe(readableResult({ output: expected }));
  expect(kept({ content: [{ text: output }] })).toBe(readableResult({ content: [{ text: expected }] }));
});

it("drops colour codes, which would hide where a secret starts", () => {
  const output = `\x1b[31m-\x1b[m\x1b[31mghp_${"Ex4mple".repeat(5)}\x1b[m`;
  expect(keptResult({ keepsResult: true }, output)).toEqual({ result: `-ghp_${MASK}` });
});
