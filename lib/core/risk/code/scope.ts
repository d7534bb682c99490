import type { Site } from "../../shell/step";
import type { Inspector } from "../commands/call";
import type { Judgement } from "../judgement";
import type { Value } from "./values";

/** What a script shares with the code that it evaluates, and with later scripts in the same interpreter. */
export interface Scope {
  variables: Map<string, Value>;
  modules: Set<string>;
  /** It has opened a database that outlives it. */
  hasDatabase: boolean;
  /** It has opened a socket to another machine. */
  hasSocket: boolean;
  /** Where it moved to. */
  folder?: string;
  /** Present if the interpreter outlives a script, so that a name may come from an earlier one. */
  kept?: {
    /** The source of earlier scripts' functions and classes that this one has not used yet. */
    definitions: Map<string, string>;
    /** The names of all known functions and classes. */
    defined: Set<string>;
    parameters: Set<string>;
  };
  /** Present if the script's calls to the agent's tools pass the gate themselves. Judges one of them alone. */
  judgeAlone?(judge: (inspector: Inspector, site: Site) => void): Judgement;
}

export function emptyScope(): Scope {
  return { variables: new Map(), modules: new Set(), hasDatabase: false, hasSocket: false };
}

/** `sp` in `sp.run`, and `connect` in `connect().cursor`. */
export function rootOf(name: string | undefined): string {
  return /^\w*/.exec(name ?? "")![0];
}

/** Whether the name starts at something that no known script imported or defined. It could be anything. */
export function isUnexplained({ kept, modules }: Scope, name: string | undefined): boolean {
  const root = rootOf(name);
  return kept !== undefined && root !== "" && !modules.has(root) && !kept.defined.has(root);
}
