import { UNKNOWN } from "../../shell/data";

export type Language = "python" | "javascript" | "perl" | "ruby";

export interface Token {
  /** `command` is a string that the language hands to a shell, such as Perl's backticks. */
  kind: "name" | "string" | "command" | "symbol";
  /** For a string, its contents, with UNKNOWN where an expression is interpolated. */
  text: string;
  pos: number;
  end: number;
  /** The source of each interpolated expression. */
  holes?: string[];
}

const NAME = /[\w$@\u0080-\uffff]+/y;
const OPERATOR = /::|->|=>|\?\.|[=!<>+*/-]=+|[^]/y;
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "" };
const CLOSERS: Record<string, string> = { "(": ")", "[": "]", "{": "}", "<": ">" };
const INTERPOLATION: Record<Language, RegExp> = {
  python: /\{\{|\{([^{}]{1,2000})\}/g,
  javascript: /\$\{([^{}]{1,2000})\}/g,
  ruby: /#\{([^{}]{1,2000})\}/g,
  perl: /(\$\w{1,64}(?:\{\w{1,64}\})?)/g,
};

function unescape(text: string): string {
  return text.replace(/\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|([ntr\n\\'"`]))/g, (_, hex, unicode, char) =>
    char ? (ESCAPES[char] ?? char) : String.fromCharCode(parseInt(hex ?? unicode, 16)),
  );
}

/** Splits code into just enough to find its calls. Comments are dropped, and bad syntax is no obstacle. */
export function* tokenize(code: string, language: Language): Generator<Token> {
  const isScript = language === "javascript";
  let previous: Token | undefined;
  let pos = 0;

  const closing = (closer: string, from: number, oneLine: boolean): number => {
    let end = from;
    while (end < code.length && !code.startsWith(closer, end) && !(oneLine && code[end] === "\n")) {
      end += code[end] === "\\" ? 2 : 1;
    }
    return Math.min(end, code.length);
  };

  const quoted = (
    from: number,
    closer: string,
    kind: Token["kind"],
    raw: boolean,
    interpolates: boolean,
  ): Token => {
    const oneLine = closer.length === 1 && closer !== "`" && (isScript || language === "python");
    const end = closing(closer, from, oneLine);
    const holes: string[] = [];
    let text = code.slice(from, end);
    if (interpolates) {
      text = text.replace(INTERPOLATION[language], (all, hole?: string) =>
        hole && holes.push(hole) ? UNKNOWN : all,
      );
    }
    const closed = code.startsWith(closer, end);
    return { kind, text: raw ? text : unescape(text), pos, end: end + (closed ? closer.length : 0), holes };
  };

  const string = (at: number, prefix: string): Token => {
    const quote = code[at]!;
    const closer = language === "python" && code.startsWith(quote.repeat(3), at) ? quote.repeat(3) : quote;
    const interpolates = language === "python" ? /f/i.test(prefix) : isScript ? quote === "`" : quote !== "'";
    const kind = quote === "`" && !isScript && language !== "python" ? "command" : "string";
    return quoted(at + closer.length, closer, kind, /r/i.test(prefix), interpolates);
  };

  /** Perl's `qx(…)` and Ruby's `%x(…)`. */
  const delimited = (at: number, isCommand: boolean): Token =>
    quoted(at + 1, CLOSERS[code[at]!] ?? code[at]!, isCommand ? "command" : "string", false, true);

  const next = (): Token => {
    const char = code[pos]!;
    if ("'\"`".includes(char)) return string(pos, "");
    NAME.lastIndex = pos;
    const name = NAME.exec(code)?.[0];
    if (name) {
      const after = pos + name.length;
      const following = code[after] ?? " ";
      if (language === "python" && /^[rbfu]{1,2}$/i.test(name) && "'\"".includes(following))
        return string(after, name);
      if (language === "perl" && /^q[qx]?$/.test(name) && "({[/!|".includes(following))
        return delimited(after, name === "qx");
      if (language === "perl" && /^[sm]$/.test(name) && "/|#".includes(following)) {
        const middle = closing(following, after + 1, true);
        const end = name === "s" ? closing(following, middle + 1, true) : middle;
        // With the `e` flag the replacement is code.
        const isCode = /^[a-df-z]{0,4}e/.test(code.slice(end + 1, end + 6));
        return { kind: "symbol", text: "regex", pos, end: (isCode ? middle : end) + 1 };
      }
      return { kind: "name", text: language === "python" ? name.normalize("NFKC") : name, pos, end: after };
    }
    if (language === "ruby" && /^%[xq][({[]/i.test(code.slice(pos, pos + 3)))
      return delimited(pos + 2, code[pos + 1] === "x");
    const startsValue =
      !previous ||
      (previous.kind === "symbol" && !")]}".includes(previous.text) && previous.text !== "regex");
    if (char === "/" && language !== "python" && startsValue) {
      return { kind: "symbol", text: "regex", pos, end: closing("/", pos + 1, true) + 1 };
    }
    OPERATOR.lastIndex = pos;
    const text = OPERATOR.exec(code)![0];
    return { kind: "symbol", text, pos, end: pos + text.length };
  };

  while (pos < code.length) {
    const char = code[pos]!;
    if (char === " " || char === "\t" || char === "\r") pos++;
    else if (char === "\\" && code[pos + 1] === "\n") pos += 2;
    else if (isScript ? code.startsWith("//", pos) : char === "#" && code[pos - 1] !== "$") {
      while (pos < code.length && code[pos] !== "\n" && code[pos] !== "\r") pos++;
    } else if (isScript && code.startsWith("/*", pos)) {
      pos = code.indexOf("*/", pos + 2) + 2;
      if (pos === 1) return;
    } else {
      previous = next();
      pos = previous.end;
      yield previous;
    }
  }
}
