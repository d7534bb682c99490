import type { Data } from "../../../shell/data";
import type { Value } from "./values";

/** A file or a piece of inline code. */
export interface Unit {
  code: Data;
  /** Absolute, if it is a file. */
  path?: string;
  /** How many imports lie between it and the script that was started. */
  depth: number;
  /** It belongs to the project's program and not to the script, so only what it plainly does counts. */
  isProgram: boolean;
}

/** The variables of a module, a call or a block. */
export class Scope {
  readonly variables = new Map<string, Value>();
  /** The call or module that this block is in. */
  readonly frame: Scope;
  readonly module: Scope;
  /** Names that Python was told to look for further out. */
  outer?: Set<string>;
  /** Modules from which Python imported `*`. */
  stars?: (() => Value)[];
  results?: Value[];
  yields?: Value;
  /** How many uncertain branches were open when the call began. */
  depth = 0;

  constructor(
    readonly unit: Unit,
    readonly parent?: Scope,
    isBlock = false,
  ) {
    this.frame = isBlock && parent ? parent.frame : this;
    this.module = parent?.module ?? this;
  }

  /** The nearest scope that has this variable. */
  holder(name: string): Scope | undefined {
    if (this.variables.has(name)) return this;
    let scope = this.parent;
    while (scope && !scope.variables.has(name)) scope = scope.parent;
    return scope;
  }
}
