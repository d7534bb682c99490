import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { MASK, maskText } from "./mask";
import { isSecretName } from "./secrets/names";

const BODY = "Ex4mple".repeat(6);
const KEY_LINE = "QUJD".repeat(16);
const pem = (body: string, gap = "\n") =>
  ["-----BEGIN RSA PRIVATE" + " KEY-----", body, "-----END RSA PRIVATE KEY-----"].join(gap);

describe("maskText", () => {
  // What stands between « and » must become a mask, and nothing else may change.
  it.each([
    `use ghp_«${BODY}» now`,
    `sk-ant-«${BODY}»`,
    `xoxb-«${BODY}»`,
    "AKIA«EXAMPLE0EXAMPLE0»",
    `eyJ«${BODY}.${BODY}.${BODY}»`,
    `https://hooks.slack.com/services/T1/B2/«${BODY}»`,
    `https://api.example.com/bot123456789:«AA${BODY}»/send`,
    "postgres://app:«p@ss»@db.example.com/crm",
    "https://example.com/a?page=2&access_token=«abc123»&x=1",
    '{"user":"ann","password":"«two words»","n":1}',
    String.raw`{"out":"{\"api_key\": \"«abc123»\"}"}`,
    String.raw`{"out":"A=1\nPASSWORD=«hunter2»\nPASS_WORDS=1\nTOKEN=«abc»\n"}`,
    "Authorization: Bearer «abc.def»",
    "Authorization: Basic «dXNlcjpwYXNz»",
    "Cookie: «a=1»; session=«zzz»; theme=«dark»",
    "DB_PASSWORD=«pa$sw0rd»\nDB_HOST=db",
    "DB_PASS='«p;a&s|s»'",
    "  client_secret: «abc123»\n  client_id: web",
    "aws_secret_access_key = «wJalr/K7MDENG+example»",
    "STRIPE_KEY=«abc123»",
    "The password is «hunter2»",
    "CREATE USER app IDENTIFIED BY '«hunter2»';",
    pem(`«${KEY_LINE}»\n«QUJD==»`),
    pem(`«${KEY_LINE}»`, "\\n"),
  ])("masks %s", (marked) => {
    expect(maskText(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«[^»]*»/g, MASK));
  });

  it.each([
    "API_TOKEN=${CRM_TOKEN}",
    "password: {{ vault_password }}",
    "token: ${{ secrets.TOKEN }}",
    "TOKEN=$(cat token.txt)",
    "max_tokens: 4096, next_page_token: abc, sort_key=name",
    "password_file=/run/secrets/db",
    "GOOGLE_APPLICATION_CREDENTIALS=/etc/app/key.json",
    "PWD=/srv auth: true",
    'token = read_token("x")',
    "if token == other",
    'secret="rm -rf /srv"',
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "task-force-meeting-notes-for-the-quarter",
    "ssh://git@example.com:22/a.git",
    "The password is wrong, and the bearer of the token left.",
    pem("rm -rf /srv"),
  ])("leaves %s alone", (text) => expect(maskText(text)).toBe(text));

  it("makes hidden characters visible", () =>
    expect(maskText("\x1btoken=abc")).toBe(`⟨U+001B⟩token=${MASK}`));

  it("never throws, and gives text that is safe to store", () => {
    const pieces = fc.constantFrom(
      "token=",
      "password: ",
      '"',
      "'",
      "\\",
      "$",
      "(",
      "://",
      "@",
      ":",
      " ",
      "\n",
      "\0",
      "\ud800",
      "a1",
      "😀",
    );
    const property = fc.property(fc.string({ unit: pieces, maxLength: 30 }), (text) => {
      const masked = maskText(text);
      expect(masked.isWellFormed() && !masked.includes("\0")).toBe(true);
    });
    fc.assert(property, { seed: 2, numRuns: 2000 });
  });
});

describe("isSecretName", () => {
  it.each([
    "PGPASSWORD",
    "apiKey",
    "X-Api-Key",
    "--client-secret",
    "TOKEN_PROD",
    "_authToken",
    "new_password",
    "card_number",
  ])("accepts %s", (name) => expect(isSecretName(name)).toBe(true));
  it.each([
    "key",
    "author",
    "secret_name",
    "token_url",
    "PUBLIC_KEY",
    "bypass",
    "tokenizer",
    "--no-password",
    "--password-stdin",
  ])("refuses %s", (name) => expect(isSecretName(name)).toBe(false));
});
