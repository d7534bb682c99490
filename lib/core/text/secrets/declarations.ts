// Secrets that code and settings tie to a name with something other than `=` or `:`.
import { LIKENESS, likenessOf } from "./copies";
import { isSecretName } from "./names";
import { type Reading, readValue } from "./read-value";
import type { Secret } from "./values";

const NAME = String.raw`([\w.:/-]{2,100})`;
const QUOTE = String.raw`\\?["']`;
const BEFORE_STRING = String.raw`\s{0,40}@?(?=${QUOTE})`;
const CALL_WITH_NAME = String.raw`\(\s{0,40}(?:@?${QUOTE}|:)${NAME}(?:${QUOTE})?\s{0,8},${BEFORE_STRING}`;
const SETTER = String.raw`(?:\b(?:define|const|ini_set|header)|(?:\b|_)(?:[sS]et|[pP]ut|[wW]ith)\w{0,30})`;

interface Form {
  /** Its first group is the name, and it ends where the value starts. */
  pattern: RegExp;
  /** The form is common in ordinary code and prose, so the value must look like a secret too. */
  isDoubtful?: boolean;
  /** The value is an element's text. */
  isElement?: boolean;
}

const form = (source: string, more?: Omit<Form, "pattern">): Form => ({
  pattern: new RegExp(source, "g"),
  ...more,
});

const FORMS: Form[] = [
  // define('DB_PASSWORD', '…'), setenv("TOKEN", "…"), props.put("password", "…")
  form(String.raw`${SETTER} ?${CALL_WITH_NAME}`),
  // getenv("DB_PASSWORD", "…"), and any other pair
  form(CALL_WITH_NAME, { isDoubtful: true }),
  // process.env.TOKEN || "…", getenv('TOKEN') ?: '…'
  form(String.raw`[.'"](\w{2,100})(?:["'][\])])? (?:\|\||\?\?|\?:|or) ${BEFORE_STRING}`, {
    isDoubtful: true,
  }),
  // setPassword("…"), builder.apiKey("…")
  form(String.raw`\b(?:[sS]et|[wW]ith)_?(\w{2,60})\(${BEFORE_STRING}`),
  form(String.raw`\.(\w{2,60})\(${BEFORE_STRING}`, { isDoubtful: true }),
  // #define TOKEN "…", ENV TOKEN …, SetEnv TOKEN …
  form(
    String.raw`(?:#define|\bENV|\bSetEnv|\bsetx|\bfastcgi_param|\buwsgi_param)[ \t]{1,40}(\w{2,100})[ \t]{1,40}(?![=\s])`,
  ),
  // A settings line such as `requirepass …` or Gradle's `storePassword "…"`
  form(String.raw`(?:^|\n)[ \t+-]{0,40}(\w{2,100})[ \t]{1,40}(?=["']|[^\s=:]{1,200}\r?(?:\n|$))`, {
    isDoubtful: true,
  }),
  // char token[] = "…", var token string = "…", token: &str = "…", token <- "…"
  form(
    String.raw`\b(\w{2,100})(?:\[\d{0,5}\] ?=| string ?=|: ?(?:&(?:'static )?str|String\?) ?=| <-)${BEFORE_STRING}`,
  ),
  // ENV['TOKEN'] ||= '…', set :password, '…', password = String::from("…")
  form(String.raw`\b(\w{2,100})(?:["']\])? (?:\|\||\?\?)=${BEFORE_STRING}`),
  form(String.raw`\bset :(\w{2,100}),${BEFORE_STRING}`),
  form(
    String.raw`\b(\w{2,100}) ?[=:] ?(?:String::from|new String|Buffer\.from|Secret\w{0,8}(?:::new)?)\(${BEFORE_STRING}`,
  ),
  form(String.raw`\b(requirepass|masterauth) (?=\S{1,200}\r?(?:\n|$))`),
  // <password>…</password>
  form(String.raw`<([\w.:-]{2,100})(?: [^<>\n]{0,200})?>`, { isElement: true }),
  // <entry key="password">…</entry>, <key>password</key><string>…</string>
  form(String.raw`\b(?:key|name)=${QUOTE}${NAME}${QUOTE}[^<>\n]{0,100}>(?:\s{0,80}<value>)?`, {
    isElement: true,
  }),
  form(String.raw`<(?:key|name)>${NAME}</(?:key|name)>\s{0,80}<(?:string|value)>`, { isElement: true }),
  // <add key="ApiKey" value="…"/>, { "name": "API_KEY", "value": "…" }, and the same on two lines of YAML
  form(
    String.raw`(?:\b[nN]ame|[kK]ey)(?:${QUOTE})? {0,8}[=:] ?(?:${QUOTE})?${NAME}(?:${QUOTE})?,?[\s+-]{1,80}(?:${QUOTE})?(?:Parameter)?[vV]alue(?:${QUOTE})? {0,8}[=:] ?`,
  ),
  // A YAML block, whose value is on the next line
  form(String.raw`(?<![\w.-])([\w.-]{2,100}): [|>][+-]?\r?\n[ \t]{1,80}(?!-----)`, { isDoubtful: true }),
];

const ELEMENT_TEXT = /(\s{0,80}(?:<!\[CDATA\[)?)([^<>\n]{1,500}?)(?:\]\]>)?\s{0,80}<\//y;

function readElement(text: string, at: number, reading: Reading): Secret[] {
  ELEMENT_TEXT.lastIndex = at;
  const [, lead = "", value = ""] = ELEMENT_TEXT.exec(text) ?? [];
  // Read as a quoted value, so that references, paths and commands stay readable here too.
  const { secrets } = readValue(`"${value.replace(/["\\]/g, "_")}"`, 0, reading);
  const shift = at + lead.length - 1;
  return secrets.map(({ start, end }) => ({ start: start + shift, end: end + shift }));
}

export function findDeclarations(text: string, reading: Reading, found: Secret[]): void {
  for (const { pattern, isDoubtful, isElement } of FORMS) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (!isSecretName(match[1]!)) continue;
      const at = pattern.lastIndex;
      const { secrets, next } = isElement
        ? { secrets: readElement(text, at, reading), next: at }
        : readValue(text, at, reading);
      pattern.lastIndex = Math.max(at, next);
      for (const secret of secrets) {
        const value = text.slice(secret.start, secret.end);
        if (!isDoubtful || (likenessOf(value) >= LIKENESS.name && !/\s/.test(value))) found.push(secret);
      }
    }
  }
}

const ARGUMENT = String.raw`\s{0,40}(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|[$\w.]{1,60}),`;
/** Calls that take a password by its position. */
const CONNECTION_CALL = new RegExp(
  String.raw`\b(?:(?:set_key|getConnection|mysqli?_connect|mysqli|PDO|DBI->connect|Sequelize)\((?:${ARGUMENT}){2}|(?:NetworkCredential|UsernamePasswordCredentials|PasswordAuthentication|PlainAuth\("",|UserPassword|basic_auth)\(?${ARGUMENT}|ConvertTo-SecureString(?: -String)?)${BEFORE_STRING}`,
  "g",
);

export function findConnectionCalls(text: string, reading: Reading, found: Secret[]): void {
  if (!text.includes("(") && !text.includes("SecureString")) return;
  CONNECTION_CALL.lastIndex = 0;
  while (CONNECTION_CALL.test(text))
    found.push(...readValue(text, CONNECTION_CALL.lastIndex, reading).secrets);
}
