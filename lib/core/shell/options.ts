import { type Arg, derive, setOf, tail } from "./data";

/** How a program reads its command line. */
export interface Grammar {
  /** Options that take a value, attached or as the next word. */
  valued: ReadonlySet<string>;
  /** Options that take a value only when it is attached, like sed's `-i.bak`. */
  attached?: ReadonlySet<string>;
  /** Options end at the first operand, as they do for a program that runs another. */
  ordered?: boolean;
  /** A long option may be cut short, as GNU programs and git allow. */
  abbreviates?: boolean;
  /** `-name` is one option, not a cluster of letters. */
  singleDash?: boolean;
}

export function grammar(valued = "", traits: Omit<Grammar, "valued"> = {}): Grammar {
  return { valued: setOf(valued), ...traits };
}

export const NO_VALUES = grammar();

const SWITCHED_OFF = /^(?:false|none|no|0)$/i;

export class Options {
  readonly operands: Arg[] = [];
  /** How many operands came before `--`, if it was there. */
  separator: number | undefined;
  // Most commands have no options, so these two are made when first needed.
  private given: Map<string, Arg[]> | undefined;
  private doubtful: Set<Arg> | undefined;

  constructor(
    args: readonly Arg[],
    private readonly rules: Grammar,
  ) {
    let open = true;
    let afterSwitch = false;
    for (let index = 0; index < args.length; index++) {
      const arg = args[index]!;
      if (open && arg.value === "--") {
        open = false;
        this.separator = this.operands.length;
      } else if (open && arg.value.length > 1 && arg.value.startsWith("-")) {
        const next = args[index + 1];
        const isLong = arg.value[1] === "-" || rules.singleDash;
        const taken = isLong ? this.readLong(arg, next) : this.readCluster(arg, next);
        if (taken === "next") index++;
        afterSwitch = taken === "nothing";
      } else {
        this.operands.push(arg);
        if (afterSwitch && open) (this.doubtful ??= new Set()).add(arg);
        afterSwitch = false;
        if (rules.ordered) open = false;
      }
    }
  }

  /** Whether an operand directly follows an option the grammar does not know, and so may be its value. */
  isDoubtful(operand: Arg): boolean {
    return this.doubtful?.has(operand) ?? false;
  }

  /** Whether any of these options is on: `--dry-run=false` is not. */
  has(...names: string[]): boolean {
    if (!this.given) return false;
    return names.some((name) => {
      const values = this.lookUp(name);
      const last = values?.at(-1);
      return values && (!last || this.rules.valued.has(name) || !SWITCHED_OFF.test(last.value));
    });
  }

  values(...names: string[]): Arg[] {
    const found: Arg[] = [];
    if (this.given) for (const name of names) for (const value of this.lookUp(name) ?? []) found.push(value);
    return found;
  }

  value(...names: string[]): Arg | undefined {
    return this.values(...names).at(-1);
  }

  names(): string[] {
    return [...(this.given?.keys() ?? [])];
  }

  /** The values of every option but these. */
  valuesExcept(names: ReadonlySet<string>): Arg[] {
    const found: Arg[] = [];
    for (const [name, values] of this.given ?? [])
      if (!names.has(name)) for (const value of values) found.push(value);
    return found;
  }

  private lookUp(name: string): Arg[] | undefined {
    const exact = this.given?.get(name);
    if (exact || !this.rules.abbreviates || name[1] !== "-") return exact;
    for (let length = name.length - 1; length > 2; length--) {
      // `--force` is an option of its own, never short for `--force-with-lease`.
      const cut = name[length] === "-" ? undefined : this.given?.get(name.slice(0, length));
      if (cut) return cut;
    }
    return undefined;
  }

  private add(name: string, value?: Arg): void {
    this.given ??= new Map();
    const values = this.given.get(name) ?? [];
    if (value) values.push(value);
    this.given.set(name, values);
  }

  private readLong(arg: Arg, next: Arg | undefined): "nothing" | "attached" | "next" {
    const equals = arg.value.indexOf("=");
    const written = equals < 0 ? arg.value : arg.value.slice(0, equals);
    const name = this.rules.singleDash && written[1] === "-" ? written.slice(1) : written;
    if (equals >= 0) {
      this.add(name, tail(arg, equals + 1));
      return "attached";
    }
    const takesNext = this.rules.valued.has(name);
    this.add(name, takesNext ? next : undefined);
    return takesNext ? "next" : "nothing";
  }

  private readCluster(arg: Arg, next: Arg | undefined): "nothing" | "attached" | "next" {
    if (arg.value.length > 2 && this.rules.valued.has(arg.value)) return this.readLong(arg, next);
    for (let index = 1; index < arg.value.length; index++) {
      const name = `-${arg.value[index]}`;
      const hasRest = index + 1 < arg.value.length;
      if (this.rules.attached?.has(name) || (hasRest && this.rules.valued.has(name))) {
        this.add(name, hasRest ? tail(arg, index + 1) : derive(arg, ""));
        return "attached";
      }
      if (this.rules.valued.has(name)) {
        this.add(name, next);
        return "next";
      }
      this.add(name);
    }
    return "nothing";
  }
}
