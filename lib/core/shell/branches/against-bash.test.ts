import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { judgeShell } from "../../risk/commands";

// The scripts use only the shell's own words, `mark`, which prints its argument, and `coin`, which succeeds or fails.
const name = fc.constantFrom("a", "b");
const word = fc.constantFrom(
  "x",
  "y",
  '""',
  '"$a"',
  "$b",
  '"$1"',
  '"${2:-x}"',
  '"${a:+y}"',
  '"${b%x}"',
  '"$*"',
  "$#",
  "$((n + 1))",
);
const quoted = word.map((each) => (each === "$b" ? '"$b"' : each));
const fill = (template: string, ...parts: fc.Arbitrary<string>[]): fc.Arbitrary<string> =>
  fc.tuple(...parts).map((values) => template.replace(/<(\d)>/g, (_, index) => values[Number(index)]!));

const { block } = fc.letrec<{ test: string; step: string; block: string }>((tie) => ({
  test: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom("coin", "true", "false", "[ $? = 0 ]", "(( n++ > 0 ))", "[ $# -gt 1 ]"),
    fill("[ <0> = <1> ]", quoted, quoted),
    fill("[ -n <0> ]", quoted),
    fill("[[ <0> == x* ]]", word),
    fill("{ <0> && <1>; }", tie("test"), tie("test")),
    fill("! { <0>; }", tie("test")),
  ),
  step: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.constant("mark @"), fill("<0>=<1>", name, word)),
    fc.constantFrom("mark @", "shift", "exit 1", "return 1", "return", "break", "continue"),
    fill("set -- <0> <1>", word, word),
    fill("local <0>=<1>", name, word),
    fill("<0> && <1> || <2>", tie("test"), tie("step"), tie("step")),
    fill("<0> || <1> && <2>", tie("test"), tie("step"), tie("step")),
    fill("if <0>; then <1>; else <2>; fi", tie("test"), tie("block"), tie("block")),
    fill("case <0> in x) <1>;; ?*) <2>;; esac", word, tie("block"), tie("block")),
    fill("for <0> in <1> y; do <2>; done", name, word, tie("block")),
    fill("while <0> && fuel; do <1>; done", tie("test"), tie("block")),
    fill("( <0> )", tie("block")),
    fill("{ f@() { <0>; }; f@ <1>; }", tie("block"), word).map((text) =>
      text.replaceAll("f@", `f${text.length}`),
    ),
  ),
  block: fc.array(tie("step"), { minLength: 1, maxLength: 3 }).map((steps) => `${steps.join("; ")}; mark @`),
}));

it("skips no step that Bash runs, and does skip some that it does not", () => {
  const scripts = fc.sample(block, { seed: 7, numRuns: 150 }).map((text) => {
    let count = 0;
    return `a=x; b=; n=0; main() { ${text.replaceAll("mark @", () => `mark ${++count}`)}; }; main "$@"`;
  });
  const input = [
    'mark() { printf "%s " "$1"; coin; }; coin() { (( RANDOM % 2 )); }; fuel() { (( left-- > 0 )); }',
    ...scripts.map((text) => `for seed in 1 2 3; do (RANDOM=$seed; left=6; set -- x y; ${text}); done; echo`),
  ].join("\n");
  const printed = execFileSync("bash", { input, encoding: "utf8", stdio: ["pipe", "pipe", "ignore"] }).split(
    "\n",
  );
  let skipped = 0;
  for (const [index, text] of scripts.entries()) {
    const { parts, hits } = judgeShell(`cat > s.sh <<'EOF'\n${text}\nEOF\nbash s.sh x y`, {
      trustedHosts: [],
    });
    const walked = new Set(parts.flatMap((part) => /^mark (\d+)$/.exec(part.text)?.[1] ?? []));
    const missed = printed[index]!.split(" ").filter((mark) => mark && !walked.has(mark));
    if (hits.length === 0) expect(missed, text).toEqual([]);
    skipped += text.split("mark ").length - 1 - walked.size;
  }
  expect(skipped).toBeGreaterThan(scripts.length);
});
