/** The two shells of Windows. Only as much of either is read as it takes to find each command and its words. */
export type Dialect = "cmd" | "powershell";

/** Text, with what stands in brackets or braces within it. */
export interface Word {
  text: string;
  /** It was in single quotes, so nothing in it expands. */
  isLiteral: boolean;
  isQuoted: boolean;
  groups: Statement[][];
}

export interface Statement {
  words: Word[];
  /** Files that its output replaces. */
  outputs: Word[];
  /** The statement before it is piped into it. */
  isPiped: boolean;
  /** The variable or key that takes its result. */
  assigned?: string;
  offset: number;
}

/** Stands in a word's text for one of its groups. */
export const GROUP = "\u0004";

const TOKENS: Record<Dialect, RegExp> = {
  cmd: /(?<skip>[ \t\r\uFEFF]+|\^\r?\n|(?<=^|\n)[ \t]*(?:@?rem\b|:).*|\d?>&\d|<)|(?<end>\n|&&?|\|\|)|(?<pipe>\|)|(?<output>\d?>>?)|(?<open>\()|(?<close>\))|"(?<double>[^"\n]*)"?|\^(?<escaped>.)|(?<plain>[^\s&|()<>"^]+|[^])/iy,
  powershell:
    /(?<skip>[ \t\r,\uFEFF]+|`\r?\n|<#[^]*?(?:#>|$)|(?<![^\s;])#.*|[\d*]?>&\d)|(?<=^|[\s;({])(?<assigned>\$?[\w:.]+)[ \t]*\+?=(?!=)|(?<end>[\n;]|&&|\|\|)|(?<pipe>\|\s*)|(?<output>[\d*]?>>?)|(?<open>[$@]?[({])|(?<close>[)}])|@['"]\r?\n(?<here>[^]*?)(?:\n['"]@|$)|'(?<single>[^']*)'?|"(?<double>(?:[^"`]|`[^])*)"?|`(?<escaped>.)|(?<plain>(?:\$\{[^}]*\}|[^\s;,&|(){}>"'`$@])+|[^])/y,
};

const MOST_LEVELS = 64;

export function parseWindows(text: string, dialect: Dialect): Statement[] {
  const token = new RegExp(TOKENS[dialect]);

  function block(depth: number): Statement[] {
    if (depth > MOST_LEVELS) throw new RangeError("Nested too deeply");
    const statements: Statement[] = [];
    let [statement, word]: [Statement?, Word?] = [];
    let [isPiped, isOutput] = [false, false];
    while (token.lastIndex < text.length) {
      const offset = token.lastIndex;
      const found = token.exec(text)!.groups!;
      if (found.close && depth > 0) break;
      if (found.end || found.pipe)
        [statement, isPiped, isOutput] = [undefined, found.pipe !== undefined, false];
      if (found.output) isOutput = true;
      if (found.skip ?? found.end ?? found.pipe ?? found.output ?? found.close) {
        word = undefined;
        continue;
      }
      if (!statement) statements.push((statement = { words: [], outputs: [], isPiped, offset }));
      if (found.assigned && statement.words.length === 0) {
        statement.assigned = found.assigned.replace(/^\$(?:\w+:)?/, "").toLowerCase();
        continue;
      }
      if (!word)
        (isOutput ? statement.outputs : statement.words).push(
          (word = { text: "", isLiteral: false, isQuoted: false, groups: [] }),
        );
      isOutput = false;
      word.isLiteral ||= found.single !== undefined;
      word.isQuoted ||= word.text === "" && (found.single ?? found.double ?? found.here) !== undefined;
      word.text += found.open
        ? GROUP
        : (found.here ??
          found.single ??
          found.double ??
          found.escaped ??
          found.plain ??
          `${found.assigned}=`);
      if (found.open) word.groups.push(block(depth + 1));
      // A command can hide in a string: "$(Remove-Item x)".
      if (dialect === "powershell" && found.double?.includes("$(") && depth < MOST_LEVELS)
        word.groups.push(
          parseWindows(found.double.slice(found.double.indexOf("$(")).replaceAll('"', " "), dialect)
            .flatMap(({ words }) => words.flatMap(({ groups }) => groups.flat()))
            .map((inner) => ({ ...inner, offset })),
        );
    }
    return statements;
  }
  return block(0);
}
