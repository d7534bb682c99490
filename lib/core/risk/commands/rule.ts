import type { RuleBase } from "../paths/rule";
import type { Call } from "./call";

/** A rule that the engine raises itself, on what the walk or a script reports. */
export interface Signal extends RuleBase {
  /** What the step does, to lead a headline: "Restart a service". */
  title: string;
}

/** A rule about what a program is asked to do. It matches when a pattern does and `when`, if given, agrees. */
export interface Rule extends Signal {
  /** See patterns.ts. */
  commands: string[];
  /** Options that make it harmless, such as a real dry run. */
  unless?: string;
  when?(call: Call): boolean;
}
