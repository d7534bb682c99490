import { setOf } from "../../shell/data";
import type { Call } from "./call";
import { WEIGHT } from "./ledger";

const SETUP = setOf("cd pushd popd export set true : sleep");
const PREPARES = setOf("source . chmod mkdir touch nvm");
const PREPARING_VERB = /^(?:install|i|ci|sync|add|activate|use|fetch)$/;

/** How much a step that no rule holds matters: in `chmod +x tidy.sh && ./tidy.sh`, the second. */
export function weightOf({ program, step, words }: Call, reads: boolean, changedPaths: boolean): number {
  if (reads) return step.launches || SETUP.has(program) ? WEIGHT.setup : WEIGHT.read;
  if (PREPARES.has(program)) return WEIGHT.preparation;
  return PREPARING_VERB.test(words[0] ?? "") || (changedPaths && program !== "git")
    ? WEIGHT.errand
    : WEIGHT.run;
}
