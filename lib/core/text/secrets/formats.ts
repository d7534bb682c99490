import { findPrivateKeys } from "./private-keys";
import { type Dialect, hidesCommand, isPlaceholder, type Secret } from "./values";

/** Each is a prefix, which stays readable so that people can tell the kind of key, and the secret's own shape. */
const TOKEN_FORMATS: [prefix: string, body: string][] = [
  ["gh[pousr]_", "[A-Za-z0-9]{20,}"],
  ["github_pat_", String.raw`\w{20,}`],
  ["gl(?:pat|rt|dt|ptt)-", String.raw`[\w-]{16,}`],
  ["sk-(?:ant-|proj-|or-)?", String.raw`(?=[\w-]{0,40}[\dA-Z])[\w-]{20,}`],
  ["[sr]k_(?:live|test)_", "[A-Za-z0-9]{10,}"],
  ["whsec_", "[A-Za-z0-9+/=]{20,}"],
  ["xox[abeprs]-|xapp-", "[A-Za-z0-9-]{10,}"],
  ["AKIA|ASIA", String.raw`[A-Z0-9]{16}\b`],
  ["AIza", String.raw`[\w-]{30,}`],
  [String.raw`ya29\.|GOCSPX-`, String.raw`[\w-]{20,}`],
  ["npm_|hf_|gsk_|r8_|xai-|pplx-|shpat_|dop_v1_|lin_api_|ntn_", "[A-Za-z0-9]{30,}"],
  [String.raw`pypi-(?=AgE)|dckr_pat_|hvs\.|tskey-|AGE-SECRET-KEY-`, String.raw`[\w-]{20,}`],
  [String.raw`SG\.`, String.raw`[\w-]{16,64}\.[\w-]{16,}`],
  ["EAA", "[A-Za-z0-9]{80,}"],
  ["eyJ", String.raw`[\w-]{8,}\.[\w-]{8,}\.[\w-]*`],
  [String.raw`(?:bot)?\d{8,10}:`, String.raw`AA[\w-]{30,}`],
  [String.raw`hooks\.slack\.com/services/\w{1,20}/\w{1,20}/`, String.raw`\w{16,}`],
  [String.raw`discord(?:app)?\.com/api/webhooks/\d{1,24}/`, String.raw`[\w-]{30,}`],
];

const TOKEN = new RegExp(
  // A dash before it is a diff's, unless the dash is inside a longer word.
  String.raw`(?:(?<![\w-])|(?<=\\[nt]-?|(?:^|[^\w-])-{1,2}|(?:\.\w{1,8}|-\d{1,7})-))(?:${TOKEN_FORMATS.map(([prefix, body]) => `(?:${prefix})(${body})`).join("|")})`,
  "g",
);
const LONG_WORD = /(?<![\w-])[\w-]{14}|eyJ/;

function findTokens(text: string, found: Secret[]): void {
  if (!LONG_WORD.test(text)) return;
  // matchAll would copy this large pattern on every call.
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(text); match; match = TOKEN.exec(text)) {
    const end = match.index + match[0].length;
    found.push({ start: end - (match.slice(1).find(Boolean)?.length ?? 0), end, certain: true });
  }
}

// The password runs to the last "@" before the path, so that the host a client would use stays readable.
const URL_USER = /:\/\/([^\s/:@"'`\\?#;|&<>()]{0,256})(?::(?!\d*[?#])([^\s/"'`\\]{1,512}))?@/g;

/** Clients refuse a bare slash or quote in a password, and print the address when they do. */
const URL_USER_IN_RESULT = /:\/\/([^\s/:@"'`\\?#;|&<>()]{0,256})(?::(?!\d*[?#/])([^\s"]{1,256}))?@(?=[\w[])/g;

function findUrlPasswords(text: string, dialect: Dialect, found: Secret[]): void {
  if (!text.includes("://")) return;
  for (const { 0: whole, 1: user = "", 2: password, index } of text.matchAll(
    dialect === "result" ? URL_USER_IN_RESULT : URL_USER,
  )) {
    const secret = password ?? (/^(?=.*\d)\w{20,}$/.test(user) ? user : "");
    const end = index + whole.length - 1;
    const mayBeShell =
      /\$[({]/.test(secret) || hidesCommand(secret) || (dialect === "script" && /[;|&<>]/.test(secret));
    if (!isPlaceholder(secret) && (dialect === "result" || !mayBeShell))
      found.push({ start: end - secret.length, end });
  }
}

/** Adds the secrets that give themselves away by their form. */
export function findByFormat(text: string, dialect: Dialect, found: Secret[]): void {
  findTokens(text, found);
  findUrlPasswords(text, dialect, found);
  findPrivateKeys(text, dialect, found);
}
