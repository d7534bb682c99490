// `sed -i` on a script that the same command goes on to run.
import { RE2JS } from "re2js";
import { expressionOf } from "../branches/patterns";
import { type Data, isKnown, ORIGIN, setOf } from "../data";
import type { Machine } from "../machine";
import { grammar, type Options } from "../options";

export const SED = grammar("-e --expression -f --file -l", { attached: setOf("-i -I") });

const ADDRESS = /^(?:(\d+|\$)(?:,(\d+|\$))?|\/((?:\\.|[^\\/\n])*)\/)?\s*/;
const SUBSTITUTE = /^s(.)((?:\\.|(?!\1)[^\\\n])*)\1((?:\\.|(?!\1)[^\\\n])*)\1([gIi]*)(?:\s*[;\n]\s*|\s*$)/s;
const DELETE = /^d(?:\s*[;\n]\s*|\s*$)/;
const ADD = /^([aic])(?:\\\n|\\| *)((?:\\.|[^\\\n])*)\n?/s;

type Change = (line: string) => string[];

const unescaped = (char: string): string => (char === "n" ? "\n" : char === "t" ? "\t" : char);

function expression(source: string, isExtended: boolean, flags = ""): RE2JS | undefined {
  // In a basic expression these are special only after a backslash.
  const swap = (piece: string): string =>
    piece[0] === "[" ? piece : piece.length === 2 ? piece[1]! : `\\${piece}`;
  const extended = isExtended
    ? source
    : source.replace(/\[[^\]]+\]|\\.|[(){}+?|]/g, (piece) =>
        /^\\[^(){}+?|]/.test(piece) ? piece : swap(piece),
      );
  return source ? expressionOf(extended, /i/i.test(flags) ? RE2JS.CASE_INSENSITIVE : 0) : undefined;
}

function substitution(
  [, , source, replacement, flags]: RegExpExecArray,
  isExtended: boolean,
): Change | undefined {
  const pattern = expression(source!, isExtended, flags);
  if (!pattern) return undefined;
  return (line) => {
    const matcher = pattern.matcher(line);
    let [result, from] = ["", 0];
    while (matcher.find()) {
      const group = (index: number): string =>
        index <= matcher.groupCount() ? (matcher.group(index) ?? "") : "";
      result += line.slice(from, matcher.start());
      result += replacement!.replace(/\\(.)|&/gs, (_, char?: string) =>
        char === undefined ? group(0) : /\d/.test(char) ? group(Number(char)) : unescaped(char),
      );
      from = matcher.end();
      if (!flags!.includes("g") || result.length > 8 * line.length + 4096) break;
    }
    return [result + line.slice(from)];
  };
}

function nextChange(script: string, isExtended: boolean): [length: number, change: Change | undefined] {
  const substitute = SUBSTITUTE.exec(script);
  if (substitute) return [substitute[0].length, substitution(substitute, isExtended)];
  const [deletion] = DELETE.exec(script) ?? [];
  if (deletion) return [deletion.length, () => []];
  const [addition, command, written = ""] = ADD.exec(script) ?? [];
  const text = written.replace(/\\(.)/gs, (_, char: string) => unescaped(char));
  if (!addition) return [0, undefined];
  return [
    addition.length,
    (line) => (command === "a" ? [line, text] : command === "i" ? [text, line] : [text]),
  ];
}

/** The text after `s`, `d`, `a`, `i` and `c`. Any other edit leaves it as it was, marked as edited. */
export function applySed(machine: Machine, contents: Data, script: string, options: Options): Data {
  const unfollowed = { ...contents, origin: contents.origin | ORIGIN.edited };
  const isExtended = options.has("-E", "-r", "--regexp-extended");
  if (!isKnown(script) || script.length > 8192 || options.has("-n", "-z", "-f", "--file")) return unfollowed;
  // Each line of the file keeps its number, whatever it becomes.
  let lines = contents.value
    .replace(/\n$/, "")
    .split("\n")
    .map((line) => [line]);
  for (let rest = script.trimStart(); rest;) {
    const [address, first, last = first, wanted] = ADDRESS.exec(rest)!;
    const [length, change] = nextChange(rest.slice(address.length), isExtended);
    const filter = wanted === undefined ? undefined : expression(wanted, isExtended);
    if (!change || (wanted !== undefined && !filter)) return unfollowed;
    const [from, to] = [first ?? "1", last ?? "$"].map((end) => (end === "$" ? lines.length : Number(end)));
    lines = lines.map((pieces, index) =>
      index + 1 < from! || index + 1 > to!
        ? pieces
        : pieces.flatMap((line) => {
            machine.spend((line.length + 8) / 64);
            return filter?.matcher(line).find() === false ? line : change(line);
          }),
    );
    rest = rest.slice(address.length + length);
  }
  const value = `${lines.flat().join("\n")}\n`;
  const { origin, range, source } = contents;
  return { value, origin, range, source: source && { ...source, text: value } };
}
