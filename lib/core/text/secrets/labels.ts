import { isSecretName, SECRET_HINT } from "./names";
import { type Dialect, readValue, type Secret } from "./values";

/** Calls `onLabel` for each match; it returns where the value that it read ends. */
function scan(pattern: RegExp, text: string, onLabel: (match: RegExpExecArray, end: number) => number): void {
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const end = pattern.lastIndex;
    pattern.lastIndex = Math.max(end, onLabel(match, end));
  }
}

function take(text: string, at: number, dialect: Dialect, found: Secret[]): number {
  const { secrets, next } = readValue(text, at, dialect);
  for (const secret of secrets) found.push(secret);
  return next;
}

const ASSIGNMENT = /(?<![\w.-])([\w.-]{2,100})(\\?["']\]?)?([ \t]{0,40})(=>|:[-=]|=|:)([ \t]{0,40})/g;
const STARTS_FIELD = /(?:^|[\n"'{,]|-H|--header)[ \t-]*$/;
const NEXT_COOKIE = /; ?[\w.-]{1,100}=(?=[^\s"'])/y;

function takeCookies(text: string, at: number, dialect: Dialect, found: Secret[]): number {
  for (let next = at; ;) {
    NEXT_COOKIE.lastIndex = next;
    if (!NEXT_COOKIE.test(text)) return next;
    next = take(text, NEXT_COOKIE.lastIndex, dialect, found);
  }
}

function findAssignments(text: string, dialect: Dialect, found: Secret[]): void {
  scan(ASSIGNMENT, text, ({ 1: name = "", 2: quote, 3: before, 4: sign, 5: after, index }, end) => {
    const inQuery = /[?&]/.test(text[index - 1] ?? "") && sign === "=";
    if (!isSecretName(name) && !(inQuery && name === "key")) return end;
    if (text[end] === ":" || text[index - 1] === "$" || (text[index - 1] === "/" && sign === ":")) return end;
    const lead = text.slice(Math.max(0, index - 40), index);
    if (lead.endsWith("${") && sign === ":") return end;
    if (dialect === "shell" && after && !quote) {
      // `TOKEN= make` runs make, and `grep token: notes.txt` reads a file.
      if (sign === "=" ? !before : !STARTS_FIELD.test(lead)) return end;
    }
    // In code, a name straight after a quote is inside a string, where bare words are no variables.
    const reading = dialect === "code" && !quote && (inQuery || /["']$/.test(lead)) ? "text" : dialect;
    const next = take(text, end, reading, found);
    return sign === ":" && /cookie$/i.test(name) ? takeCookies(text, next, reading, found) : next;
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
    return take(text, end, dialect === "code" ? "text" : dialect, found);
  });
}

const SAME_COMMAND = String.raw`[^;|&\n]{0,300}?`;

/** Text that a secret follows, although nothing in it is a secret's name. */
const LEAD_INS = new RegExp(
  [
    String.raw`\b(?:mysql\w{0,8}|mariadb|7za?)\b${SAME_COMMAND} -p(?=\S)`,
    String.raw`\b(?:sshpass|(?:docker|podman|az|oc|registry) login|mongo(?:sh|dump|restore)?|twine)\b${SAME_COMMAND}(?<!\bssh .{0,300}) -p ?(?=[^\s-])`,
    String.raw`\bredis-cli\b${SAME_COMMAND} -a `,
    String.raw`\b(?:zip|unzip|sqlcmd)\b${SAME_COMMAND} -P ?`,
    String.raw`\bgh secret set\b${SAME_COMMAND} (?:-b|--body)[ =]`,
    String.raw`\b(?:curl|http|https)\b${SAME_COMMAND} (?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[\w.@$-]{0,100}:`,
    String.raw`\b(?:echo|printf)(?: -n| ["']%s(?:\\n)?["'])? (?=(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s|]{1,200}) ?\| ?(?:sudo -\w?S|chpasswd|${SAME_COMMAND}--(?:password-stdin|with-token)))`,
    String.raw`\b(?:IDENTIFIED BY|identified by|PASSWORD|(?:with|encrypted) password) (?=')`,
    String.raw`\b(?=[Bb]earer [\w.~+/=-]{0,40}[\d_.-]\w)`,
    String.raw`\b(?:[Pp]ass(?:word|phrase|code)|PIN|API key|api key|token) is:? (?=["']|\S{0,40}(?:\d|[_@!#]\S))`,
  ].join("|"),
  "g",
);
const LEAD_IN_HINT = / -[a-zA-Z]{0,4}[pPabuU]| --|\| ?(?:sudo|chpasswd)|identified|pass|bearer| is/i;

function findLeadIns(text: string, dialect: Dialect, found: Secret[]): void {
  scan(LEAD_INS, text, ({ index }, end) =>
    Math.max(index + 1, take(text, end, dialect === "code" ? "text" : dialect, found)),
  );
}

/** Adds the secrets that are known by what stands before them: a name, a flag or a header. */
export function findByLabel(text: string, dialect: Dialect, found: Secret[]): void {
  if (SECRET_HINT.test(text)) {
    findAssignments(text, dialect, found);
    findFlags(text, dialect, found);
  }
  if (LEAD_IN_HINT.test(text)) findLeadIns(text, dialect, found);
}
