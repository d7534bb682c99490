import type { Examples, RuleBase } from "../paths/rule";

/** A rule that the engine raises itself, on what the walk or a script reports. */
export interface Signal extends RuleBase, Examples {
  /** What the step does, to lead a headline: "Restart a service". */
  title: string;
}

/** A rule about what a program is asked to do. The programs' records say when it applies, and have its examples. */
export interface Rule extends Omit<Signal, keyof Examples> {
  /** Options that make it harmless, such as a real dry run. */
  unless?: string;
}

/** Rules by name. The name is the public id too, unless two wordings share an id. */
export type RuleTable = Record<string, Omit<Rule, "id"> & { id?: string }>;
