import { findConnectionCalls, findDeclarations } from "./declarations";
import { isSecretName, SECRET_HINT } from "./names";
import { type Reading, readValue } from "./read-value";
import type { Dialect, Secret } from "./values";

/** Calls `onLabel` for each match; it returns where the value that it read ends. */
function scan(pattern: RegExp, text: string, onLabel: (match: RegExpExecArray, end: number) => number): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const end = pattern.lastIndex;
    pattern.lastIndex = Math.max(end, onLabel(match, end));
  }
}

function take(text: string, at: number, reading: Reading, found: Secret[]): number {
  const { secrets, next } = readValue(text, at, reading);
  for (const secret of secrets) found.push(secret);
  return next;
}

/** How the word after a flag or a lead-in is read. In code it stands inside a string, which may be a command. */
function wordReading(dialect: Dialect): Reading {
  return dialect === "code" ? "script" : dialect === "settings" ? "text" : dialect;
}

const ASSIGNMENT = /(?<![\w.-])([\w.-]{2,100})(\\?["']\]?)?([ \t]{0,40})(=>|:[-=]|\??=|:)([ \t]{0,40})/g;
const STARTS_FIELD = /(?:^|[\n"'{,]|-H|--header)[ \t-]*$/;
const NEXT_COOKIE = /; ?[\w.-]{1,100}=(?=[^\s"'])/y;

function takeCookies(text: string, at: number, reading: Reading, found: Secret[]): number {
  for (let next = at; ;) {
    NEXT_COOKIE.lastIndex = next;
    if (!NEXT_COOKIE.test(text)) return next;
    next = take(text, NEXT_COOKIE.lastIndex, reading, found);
  }
}

const HOLDS_CODE = /\b(?:python|node|ruby|perl)|\.(?:py|[jt]s)\b/;

interface Assignment {
  name: string;
  sign: string;
  isQuoted: boolean;
  spacedBefore: boolean;
  spacedAfter: boolean;
  /** A little of the text on each side. */
  lead: string;
  rest: string;
}

function assignsSecret(
  { name, sign, isQuoted, spacedBefore, spacedAfter, lead, rest }: Assignment,
  dialect: Dialect,
): boolean {
  if (sign === "=" && /[?&]$/.test(lead) && /^(?:key|sig|(?:.*-)?signature)$/i.test(name)) return true;
  if (!isSecretName(name) || rest.startsWith(":") || lead.endsWith("$")) return false;
  if (isQuoted) return true;
  // `TOKEN= make` runs make.
  if (sign !== ":") return dialect !== "shell" || spacedBefore || !spacedAfter;
  // A path, a variable's substring, a test's result, a sudoers rule, and a sentence such as "auth: handle expiry".
  if (/(?:\/|\$\{)$/.test(lead) || name === "PASS" || name === "NOPASSWD") return false;
  if (!/pass|authorization/i.test(name) && /^(?!bearer|basic|token)[a-z]{2,12} [a-z]/.test(rest))
    return false;
  if (
    /^[A-Za-z]+$/.test(name) &&
    /[a-z] $/.test(lead) &&
    /^[a-z]{2,12}\b(?![-.])/.test(rest) &&
    !/pass/i.test(name)
  )
    return false;
  // `grep token: notes.txt` reads a file.
  return dialect !== "shell" || !spacedAfter || STARTS_FIELD.test(lead);
}

function readingFor(
  { name, sign, isQuoted, spacedBefore, lead, rest }: Assignment,
  dialect: Dialect,
  holdsCode: () => boolean,
): Reading {
  if (/[^:/][/|#]\^?$/.test(lead) && /\bs[/|#]/.test(lead)) return "pattern";
  const isKeyword = sign === "=" && (spacedBefore || /[(,]\s*$/.test(lead) || /^[\w.]+[,)]/.test(rest));
  switch (dialect) {
    case "shell":
      return isKeyword && holdsCode() ? "code" : dialect;
    case "code": {
      // Inside a string, bare words are no variables.
      const inString =
        !isQuoted &&
        (/["'?&]$/.test(lead) ||
          name.startsWith("-") ||
          (sign === "=" && !isKeyword && /^\S+ [^#/]/.test(rest)));
      return inString ? "script" : dialect;
    }
    case "settings":
      return /(?:^|\n)(?:export)?[ \t-]*$/.test(lead) ? dialect : "text";
    default:
      return dialect;
  }
}

function findAssignments(text: string, dialect: Dialect, found: Secret[]): void {
  let holdsCode: boolean | undefined;
  scan(ASSIGNMENT, text, ({ 1: name = "", 2: quote, 3: before, 4: sign = "", 5: after, index }, end) => {
    if (!SECRET_HINT.test(name)) return end;
    const lead = text.slice(Math.max(0, index - 40), index);
    const rest = text.slice(end, end + 40);
    const assignment = {
      name,
      sign,
      isQuoted: Boolean(quote),
      spacedBefore: Boolean(before),
      spacedAfter: Boolean(after),
      lead,
      rest,
    };
    if (!assignsSecret(assignment, dialect)) return end;
    const reading = readingFor(assignment, dialect, () => (holdsCode ??= HOLDS_CODE.test(text)));
    const annotation = sign === ":" ? (/^(?:str|string|String) ?= ?/.exec(rest)?.[0] ?? "") : "";
    const next = take(text, end + annotation.length, reading, found);
    return /cookie$/i.test(name) ? takeCookies(text, next, reading, found) : next;
  });
}

const FLAG_OR_SETTING =
  /(?<![\w-])(--?[a-zA-Z][\w-]{2,60})(?:[ \t]{1,40}|["'], ?(?=["']))(?!-)|\b(?:set|config|setenv)(?: --?\w{1,20}){0,3} (?!set )([\w./:@-]{3,100}) (?!-)/g;
/** For these programs `--password` only asks for a prompt, and the next word is a database or a user. */
const PROMPTS_FOR_PASSWORD =
  /\b(?:psql|pg_\w+|(?:drop|create)(?:db|user)|mysql\w*|mariadb[\w-]*)\s[^;|&\n]*$/;

function findFlags(text: string, dialect: Dialect, found: Secret[]): void {
  scan(FLAG_OR_SETTING, text, ({ 1: flag, 2: setting, index }, end) => {
    if (!isSecretName(flag ?? setting ?? "")) return end;
    if (flag === "--password" && PROMPTS_FOR_PASSWORD.test(text.slice(Math.max(0, index - 200), index)))
      return end;
    return take(text, end, wordReading(dialect), found);
  });
}

const SAME_COMMAND = String.raw`(?:[^;|&\n]|(?<=\\)\n){0,300}?`;
/** Looks back from an option, because one request can carry several secrets, and its quoted headers any character. */
const IN_REQUEST = String.raw`(?<=\b(?:curl|https?) (?:(?!&&|docker|podman)[^]){0,500})`;

/** Text that a secret follows, although nothing in it is a secret's name. */
const LEAD_INS = new RegExp(
  [
    String.raw`\b(?:mysql\w{0,8}|mariadb|7za?)\b${SAME_COMMAND} -p(?=\S)`,
    String.raw`\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?|twine)\b${SAME_COMMAND}(?<!\bssh .{0,300}) -p ?(?=[^\s-])`,
    String.raw` (?:-b|--cookie) ["']?[\w.-]{1,100}=${IN_REQUEST}`,
    String.raw`(?:\bauth ?= ?\(|BasicAuth\(|\.login\()[^,()\n]{1,100}, ?(?=["'])`,
    String.raw`\bhtpasswd(?: -\w{1,8}){0,3} -\w{0,4}b\w{0,4}(?: -\w{1,8}){0,3} [^\s-]\S{0,200} \S{1,100} `,
    String.raw`\bredis-cli\b${SAME_COMMAND} -a `,
    String.raw`\b(?:zip|unzip|sqlcmd)\b${SAME_COMMAND} -P ?`,
    String.raw`\bgh secret set\b${SAME_COMMAND} (?:-b|--body)[ =]`,
    String.raw` (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[\w.@$-]{0,100}:(?!//)${IN_REQUEST}`,
    String.raw`\b(?:echo|printf)(?: -n| ["']%s(?:\\n)?["'])? (?=(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s|]{1,200}) ?\| ?(?:sudo -\w?S|chpasswd|${SAME_COMMAND}--(?:password-stdin|with-token)))`,
    String.raw`\b(?:IDENTIFIED BY|identified by|PASSWORD|(?:with|encrypted) password) (?=')`,
    String.raw`\b(?=[Bb]earer [\w.~+/=-]{0,40}[\d_.-]\w)`,
    String.raw`\b(?:[Pp]ass(?:word|phrase|code)|PIN|API key|api key|token) is:? (?=["']|\S{0,40}(?:\d|[_@!#]\S))`,
  ].join("|"),
  "g",
);
const LEAD_IN_HINT =
  / -[a-zA-Z]{0,4}[pPabuU]| --|\| ?(?:sudo|chpasswd)|identified|pass|bearer| is|auth|login/i;

function findLeadIns(text: string, dialect: Dialect, found: Secret[]): void {
  scan(LEAD_INS, text, ({ index }, end) => Math.max(index + 1, take(text, end, wordReading(dialect), found)));
}

/** Adds the secrets that are known by what stands before them: a name, a flag or a header. */
export function findByLabel(text: string, dialect: Dialect, found: Secret[]): void {
  const reading = dialect === "settings" ? "text" : dialect;
  if (SECRET_HINT.test(text)) {
    findAssignments(text, dialect, found);
    findFlags(text, dialect, found);
    findDeclarations(text, reading, found);
  }
  findConnectionCalls(text, reading, found);
  if (LEAD_IN_HINT.test(text)) findLeadIns(text, dialect, found);
}
