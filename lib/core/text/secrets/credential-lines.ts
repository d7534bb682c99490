// In a file that holds credentials every value is a secret, unless it plainly is none. Names and hosts stay readable.
import { wordSet, wordsOf } from "../words";
import { LIKENESS, likenessOf } from "./copies";
import { isSecretName } from "./names";
import {
  hidesCommand,
  isCommandWord,
  isHostOrEmail,
  isPathOrAddress,
  isPlaceholder,
  MASK,
  type Secret,
  startsWithCommand,
} from "./values";

/** The last word of a name whose value says where, who or how. */
const PLAIN_NAMES =
  wordSet(`host hostname hosts server machine domain port user users username login email region zone
  env environment mode level name db database dbname schema bucket namespace cluster context project profile type kind
  version format output driver provider model protocol locale lang tz timezone command process shell path dir file`);
/** The last word of a name whose value is run, or says where traffic goes or as whom. */
const OBEYED_NAMES = wordSet("proxy registry pager editor git script execute cafile userconfig arn");
/** They are part of a longer value, or open one. */
const ONLY_SIGNS = /^[^\p{L}\p{N}]{0,3}$/u;
const NUMBER_OR_NETWORK = /^(?:[\d.]{1,5}[a-z]{0,2}|\d{1,3}(?:\.\d{1,3}){3}\/\d{1,2})$/;
const SUBSTITUTION = /(?:\$\(|`)\s{0,8}([\w./~-]{1,100})(\s?)/g;

/** A shell that loads the file would run something here, and an approver must see that. */
function runsSomething(value: string): boolean {
  if (hidesCommand(value) || startsWithCommand(value) || /(?:^--|\s--?)[a-z]|\s[~.]{0,2}\/\w/.test(value))
    return true;
  if (/^(?:\$\(.*\)|`.*`|\$\{?[A-Z_]+\}?\/[\w./-]*)$/.test(value)) return true;
  if (!/\$\(|`/.test(value)) return false;
  return [...value.matchAll(SUBSTITUTION)].some(
    ([, word = "", space]) => space !== "" || isCommandWord(word) || isPathOrAddress(word),
  );
}

/** A password can start with a sign, as `$ummer26` does, but is not spelt like a variable's name. */
function standsForSecret(value: string): boolean {
  return isPlaceholder(value) && !/^(?=.*[a-z])(?:\$\w*[A-Z\d]|[%<{]\w*\d)/.test(value);
}

function isPath(name: string, value: string): boolean {
  if (/passw(?:or)?d$/i.test(name) || !isPathOrAddress(value)) return false;
  return /^[\w~./\\: -]+$/.test(value) && !/[a-z]\d+[A-Z]|[A-Z]\d+[a-z]|^\/(?=.*\d)\w{8,}$/.test(value);
}

function isReadable(name: string, value: string): boolean {
  if (standsForSecret(value) || ONLY_SIGNS.test(value) || value.includes(MASK) || runsSomething(value))
    return true;
  if (isPath(name, value)) return true;
  if (isSecretName(name)) return false;
  if (name !== "" && (NUMBER_OR_NETWORK.test(value) || isHostOrEmail(value))) return true;
  const kind = wordsOf(name).at(-1) ?? "";
  const isPlain = PLAIN_NAMES.has(kind) || (OBEYED_NAMES.has(kind) && !value.includes("@"));
  return isPlain && (value.length < 16 || likenessOf(value) < LIKENESS.id);
}

const ADDRESS = /^([a-z][a-z\d+:]{1,30}:\/\/)(?:([^\s:@/]{0,256})(?::(\S{1,512}))?@)?([^\s/?#@]*)/;
const NETRC_LINE = /^(?:machine|default|login)\s/;
const PGPASS_LINE = /^[^\s:]{1,256}:(?:\d{1,5}|\*):(?:(?:[^:\\]|\\.){1,256}:){2}/;
const SENTENCE_END = / [a-z]{1,20} [a-z]{1,20}[.:?]$/;
const LEAD = /^\s*(?:([#;]+|\/\/(?= ))\s*)?(?:- +)?(?:(?:export|declare -x|set)\s+)?/;
const PAIR = /^([\w./@:-]{1,200}?)(?:\s{0,40}=\s*|:(?:\s+|$))/;
const STRING = /"((?:[^"\\]|\\.)*)(?:"(\s{0,8}[:=])?|\\?$)|(?<=:\s{0,8})(\d{4,})/g;
const ELEMENT = /<([\w.:-]{1,100})(?: [^<>]{0,200})?>([^<>]+)(?=<\/)/g;

/** Reads lines of such a file, whichever of the usual formats it has, and notes where its secrets are. */
export class CredentialLines {
  readonly found: Secret[] = [];

  /** `isLoaded`: a shell may load the file, so a line of several words is a command and no passphrase. */
  constructor(private readonly isLoaded: boolean) {}

  readAll(text: string, at: number): void {
    for (const { 0: line, index } of text.matchAll(/[^\r\n]+/g)) this.read(line, at + index);
  }

  /** `at` is where the line starts in the text. */
  read(whole: string, at: number): void {
    const [lead = "", comment] = LEAD.exec(whole) ?? [];
    const [line, start] = [whole.slice(lead.length).trimEnd(), at + lead.length];
    if (/^(?:$|-----|\[[\w .:/@"-]*\]$|!)/.test(line) && !/^![^/]\S*$/.test(line)) return;
    const fields = PGPASS_LINE.exec(line)?.[0];
    if (fields) return this.value("password", line.slice(fields.length), start + fields.length);
    if (NETRC_LINE.test(line) && !PAIR.test(line)) {
      for (const { 1: name = "", 2: value = "", index } of line.matchAll(
        /\b((?:login|password|account)\s+)("[^"]*"|\S+)/g,
      ))
        // Some services take a token as the login.
        this.value(name.startsWith("login") ? "login" : "password", value, start + index + name.length);
    } else if (/^(?:[[{]\s*(?:"(?!\$)|[[{])(?! )|"[^"]*"\s*[:=,])/.test(line)) this.strings(line, start);
    else if (/^<[\w?/!].*>$/.test(line)) {
      for (const { 0: all, 1: name = "", 2: value = "", index } of line.matchAll(ELEMENT))
        this.value(name, value, start + index + all.length - value.length);
    } else this.pairOrWords(line, start, comment !== undefined);
  }

  /** A value, with or without quotes, under its name. */
  value(name: string, written: string, at: number): void {
    const quoted = /^(["'])(.*?)(?:\1[,;]?(?:\s+#.*)?)?$/.exec(written.slice(0, 4096));
    const inner = written.length > 4096 ? written.slice(1) : quoted?.[2];
    const value = quoted ? inner! : written.slice(0, /\s#/.exec(written)?.index).trimEnd();
    const start = at + (quoted ? 1 : 0);
    if (ADDRESS.test(value) && !/\s/.test(value)) this.address(value, start);
    else if (!isReadable(name, value)) this.found.push({ start, end: start + value.length });
  }

  private pairOrWords(line: string, at: number, isComment: boolean): void {
    const pair = ADDRESS.test(line) ? null : PAIR.exec(line);
    const name = pair?.[1] ?? "";
    // Base64 ends in `=`, and a password can have one anywhere.
    const isName =
      /^[A-Z\d_]+$|^[/@]/.test(name) || likenessOf(name) < LIKENESS.id || /^[a-z_.-]+$/i.test(name);
    if (
      pair &&
      isName &&
      !/^[A-Za-z\d+/]+==$|^(?![A-Z\d]+=)(?:[A-Za-z\d+/]{4})+[A-Za-z\d+/]{3}=$/.test(line)
    ) {
      const value = line.slice(pair[0].length);
      if (isComment && /^[^"']\S*\s/.test(value)) return this.words(line, at);
      return /^[[{]\s*"/.test(value)
        ? this.strings(value, at + pair[0].length, name)
        : this.value(name, value, at + pair[0].length);
    }
    const [setting = "", word = "", sign] =
      /^([A-Za-z_][\w.-]{0,60})(?:(:)(?!\/\/)|[ \t]+(?=\S+$))/.exec(line) ?? [];
    const isSetting = sign ? likenessOf(word) < LIKENESS.id : isSecretName(word) || PLAIN_NAMES.has(word);
    if (setting && isSetting && !isComment)
      this.value(sign ? "" : word, line.slice(setting.length), at + setting.length);
    else if (
      isComment ||
      SENTENCE_END.test(line) ||
      (this.isLoaded && /\s/.test(line)) ||
      runsSomething(line)
    )
      this.words(line, at);
    else if (!isCommandWord(line) && !/^(?:fi|done|else|esac)$/.test(line)) this.value("", line, at);
  }

  /** In a comment, a sentence or a command, only what looks like a secret by itself. */
  private words(line: string, at: number): void {
    for (const { 0: word, index } of line.matchAll(/[^\s"'=()]{8,}/g)) {
      if (likenessOf(word) >= LIKENESS.name && /\d/.test(word) && !/[/$]/.test(word))
        this.value("", word, at + index);
    }
  }

  /** JSON, where each string is a name or the value of the last name. */
  private strings(line: string, at: number, name = ""): void {
    for (const { 1: string, 2: sign, 3: number = "", index } of line.matchAll(STRING)) {
      if (sign) name = string!;
      else if (string === undefined) this.value(name, number, at + index);
      else if (string.includes("PRIVATE KEY-----")) continue;
      else this.value(name, `"${string}"`, at + index);
    }
  }

  /** The host stays. A key can be the user, a part of the path or a value in the query. */
  private address(value: string, at: number): void {
    const [head = "", scheme = "", user = "", password] = ADDRESS.exec(value) ?? [];
    const hide = (start: number, text: string): void => {
      if (!standsForSecret(text) && !runsSomething(text))
        this.found.push({ start: at + start, end: at + start + text.length });
    };
    if (likenessOf(user) >= (password ? LIKENESS.id : LIKENESS.name)) hide(scheme.length, user);
    if (password) hide(scheme.length + user.length + 1, password);
    for (const { 0: part, index } of value.slice(head.length).matchAll(/[^/?&#=;]{8,}/g)) {
      if (likenessOf(part) >= (part.length < 16 ? LIKENESS.id : LIKENESS.name))
        hide(head.length + index, part);
    }
  }
}

/** The secrets in the text of a file that holds credentials, or in a piece of it. */
export function findCredentials(text: string, isLoaded: boolean): Secret[] {
  const lines = new CredentialLines(isLoaded);
  lines.readAll(text, 0);
  return lines.found;
}
