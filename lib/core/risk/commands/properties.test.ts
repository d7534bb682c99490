import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { judgeCode } from "../code";
import { CODE_SIGNALS } from "../code/signals";
import { PATH_RULES } from "../paths/rules";
import { ALL_PROGRAMS } from "../programs";
import { judgeShell } from ".";
import { SIGNALS } from "./signals";
import { NOWHERE, verdictFor, VERDICTS } from "./verdict.test-helper";

const SEEDED = { seed: 20_240_607, numRuns: 2000 };
const rank = (command) => VERDICTS.indexOf(verdictFor(command));
const quote = (text) => `'${text.replaceAll("'", "'\\''")}'`;

const OF_PROGRAMS = ALL_PROGRAMS.flatMap(Object.values).map(
  ({ examples: { passes = [], ...held } = {} }) => ({
    match: Object.values(held).flat(),
    ignore: passes,
  }),
);
const EXAMPLES = [...OF_PROGRAMS, ...PATH_RULES, ...Object.values(SIGNALS), ...Object.values(CODE_SIGNALS)]
  .flatMap(({ match }) => match)
  .filter((command) => !judgeShell(command, NOWHERE).hits.some(({ rule }) => rule === "unparseable"));
const example = fc.constantFrom(...EXAMPLES);
/** Single commands of plain words, which mean the same however they are quoted. */
const plain = fc.constantFrom(...EXAMPLES.filter((command) => /^[\w./-]+( [\w./:=@+,-]+)*$/.test(command)));

const SCRIPT_WRAPPERS = [
  (script) => `bash -c ${quote(script)}`,
  (script) => `sudo -u root sh -ec ${quote(script)}`,
  (script) => `eval ${quote(script)}`,
  (script) => `su -c ${quote(script)}`,
  (script) => `( ${script}\n)`,
  (script) => `{ ${script}\n} 2>/dev/null`,
  (script) => `echo "$( ${script}\n)"`,
  (script) => `if true; then ${script}\nfi`,
  (script) => `for n in 1 2; do ${script}\ndone`,
  (script) => `case $n in *) ${script}\n;; esac`,
  (script) => `sh <<< ${quote(script)}`,
  (script) => `printf %s ${quote(script)} | bash`,
  (script) => `find . -maxdepth 0 -exec sh -c ${quote(script)} \\;`,
  (script) => `docker exec app sh -c ${quote(script)}`,
  (script) => `kubectl exec app -- bash -c ${quote(script)}`,
];

const PREFIXES = [
  "sudo",
  "sudo -E -u app",
  "env A=1",
  "A=1",
  "timeout -s KILL 5",
  "nohup",
  "nice -n 5",
  "command",
  "time",
  "exec",
  "xargs",
  "uv run",
  "ssh host.example.com",
  "docker exec -it app",
  "!",
];

const QUOTINGS = [
  (word) => word,
  (word) => `'${word}'`,
  (word) => `"${word}"`,
  (word) => `\\${word}`,
  (word) => `${word[0]}""${word.slice(1)}`,
  (word) => `$'\\x${word.charCodeAt(0).toString(16)}${word.slice(1)}'`,
  (word) => `"$(printf %s '${word}')"`,
];

describe("a verdict is never lowered", () => {
  it("by wrapping a script", () => {
    const wrappers = fc.array(fc.constantFrom(...SCRIPT_WRAPPERS), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(example, wrappers, (command, chosen) => {
        const wrapped = chosen.reduce((script, wrap) => wrap(script), command);
        expect(rank(wrapped), wrapped).toBeGreaterThanOrEqual(rank(command));
      }),
      SEEDED,
    );
  });

  it("by putting another program in front", () => {
    fc.assert(
      fc.property(plain, fc.constantFrom(...PREFIXES), (command, prefix) => {
        expect(rank(`${prefix} ${command}`)).toBeGreaterThanOrEqual(rank(command));
      }),
      SEEDED,
    );
  });

  it("by chaining", () => {
    const harmless = fc.constantFrom("ls", "git status", "echo ok", "true", "npm test");
    const operator = fc.constantFrom(" ; ", " && ", " || ", "\n", " & ");
    fc.assert(
      fc.property(
        harmless,
        operator,
        example,
        operator,
        fc.oneof(harmless, plain),
        (before, left, command, right, after) => {
          const chain = before + left + command + right + after;
          expect(rank(chain), chain).toBeGreaterThanOrEqual(rank(command));
        },
      ),
      SEEDED,
    );
  });

  it("by quoting its words differently", () => {
    fc.assert(
      fc.property(plain, fc.infiniteStream(fc.constantFrom(...QUOTINGS)), (command, quotings) => {
        const requoted = command
          .split(" ")
          .map((word) => quotings.next().value(word))
          .join(" ");
        expect(rank(requoted), requoted).toBeGreaterThanOrEqual(rank(command));
      }),
      SEEDED,
    );
  });
});

describe("any input", () => {
  const fragment = fc.constantFrom(
    ..."$( ) ` ' \" { } , ${ (( [[ ]] << <<< E \n ; | & > \\ = * ~ / .. rm sh -c -rf eval find -exec xargs python curl git for in do done x".split(
      " ",
    ),
    " ",
    " ",
  );
  const bytes = fc.uint8Array({ maxLength: 200 }).map((array) => Buffer.from(array).toString("latin1"));
  const input = fc.oneof(
    bytes,
    fc.string({ unit: "binary" }),
    fc.array(fragment, { maxLength: 30 }).map((parts) => parts.join("")),
  );

  it("gets a judgement whose ranges lie inside it", () => {
    const language = fc.constantFrom("python", "javascript", "perl", "ruby");
    fc.assert(
      fc.property(input, language, (text, name) => {
        for (const { hits, parts, headline } of [judgeShell(text, NOWHERE), judgeCode(text, name, NOWHERE)]) {
          expect(headline).not.toBe("");
          for (const { range } of [...hits, ...parts]) {
            expect(range[0] >= 0 && range[0] <= range[1] && range[1] <= text.length).toBe(true);
          }
        }
      }),
      { ...SEEDED, numRuns: 5000 },
    );
  });
});
