import { joinPath, readable, setOf } from "../../shell/data";
import type { Step } from "../../shell/step";
import type { Call } from "./call";

const MOST_EFFECTS = 100;
const OPERANDS_COMPARED = 4;
const LONGEST_OPERAND = 200;

/** Each of these can lose the same uncommitted work as another. */
const GIT_DISCARDS = setOf("reset checkout restore clean stash");

interface Effect {
  what: string;
  folder?: string;
}

function gitEffect(call: Call): Effect {
  const [subcommand = ""] = call.words;
  const discards = GIT_DISCARDS.has(subcommand) && !call.has("-b");
  const moves = call.options.values("-C").map(({ value }) => value);
  return {
    what: `git ${discards ? "discard" : subcommand}`,
    folder: moves.reduce((from, to) => joinPath(from, to), call.step.cwd),
  };
}

/** The command without its options. One with no operands, as for inline code or a query, goes by its rules. */
function plainEffect({ program, record, operands, words, hosts, step }: Call, rules: string[]): Effect {
  // An operand is left out whole, since half of a secret would not be masked.
  const named = operands
    .slice(0, OPERANDS_COMPARED)
    .map(({ value }) => (value.length > LONGEST_OPERAND ? "…" : value));
  const isOfFolder = record.machineWide
    ? /-compose | (?:compose|build)$/.test(`${program} ${words[0]}`)
    : !hosts[0];
  return {
    what: [program, ...(named.length > 0 ? named : rules)].join(" "),
    folder: isOfFolder ? step.cwd : undefined,
  };
}

/** What the steps of a command do and where, so that a rejection covers that and not the whole program. */
export class Effects {
  private readonly rules = new Map<Step | undefined, string[]>();
  private readonly risky = new Set<string>();
  private readonly ordinary = new Set<string>();

  /** A rule that would hold this step. */
  held(step: Step | undefined, rule: string): void {
    const rules = this.rules.get(step) ?? [];
    if (!rules.includes(rule)) this.rules.set(step, [...rules, rule]);
  }

  /** After the step has been judged. The paths that it changed say what it does, except for git's. */
  note(call: Call, changedPaths: boolean): void {
    const { step, program } = call;
    const rules = this.rules.get(step) ?? [];
    const effects = rules.length > 0 ? this.risky : this.ordinary;
    if (step.launches || (changedPaths && program !== "git") || effects.size >= MOST_EFFECTS) return;
    const { what, folder } = program === "git" ? gitEffect(call) : plainEffect(call, rules);
    const { remote } = step.frame;
    effects.add(readable(`${what}${remote ? ` on ${remote}` : ""}${folder ? ` in path:${folder}` : ""}`));
  }

  /** Someone who rejects `npm test && git push --force` has nothing against the tests. */
  list(): string[] {
    return [...(this.rules.size > 0 ? this.risky : this.ordinary)];
  }
}
