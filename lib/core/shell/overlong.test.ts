import { parse } from "unbash";
import { describe, expect, it } from "vitest";
import { judgeShell } from "../risk/commands";
import { overlongStart, writtenEffort } from "./overlong";

const STEPS = "a;".repeat(120_000);

describe("a text with too many steps", () => {
  it("is parsed only as far as shows it", () => {
    expect(overlongStart("a;".repeat(500_000))?.end).toBeLessThan(250_000);
  });

  it("is known behind a comment that a glance takes for steps", () => {
    expect(overlongStart(`# ${"a;".repeat(20_000)}\n${STEPS.repeat(4)}`)?.end).toBeLessThan(300_000);
  });

  it.each([
    ["echo '", "'"],
    ['echo "', '"'],
    ["echo $'", "'"],
    ["# ", "\nls"],
    ["cat <<EOF\n", "\nEOF"],
    ["git commit -m \"$(cat <<'EOF'\nit's (", '\nEOF\n)"'],
  ])("is not mistaken for text after %j", (start, end) => {
    expect(overlongStart(start + STEPS + end)).toBeUndefined();
  });
});

it.each([
  "a",
  "a b c",
  "a=1",
  "a= b",
  "export a=1",
  ">a",
  "a 2>&1",
  "(a)",
  "{ a; }",
  "f() { a; }",
  "((1))",
  "[[ a ]]",
  "a | b && c",
  'a "$(b)" `c` <(d)',
  "a=1; b ${a:-$(c)}",
  "if a; then b; elif c; then d; else e; fi",
  "for a in b; do c; done",
  "case a in b) c;; esac",
])("counts no more for %s than a walk spends", (command) => {
  const written = writtenEffort(parse(command));
  expect(written).toBeGreaterThan(0);
  expect(written).toBeLessThanOrEqual(judgeShell(command, { trustedHosts: [] }).effort);
});
