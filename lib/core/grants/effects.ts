import { Inspection } from "../risk/commands/inspection";
import type { Judgement, Place } from "../risk/judgement";
import { setOf } from "../shell/data";
import type { Step } from "../shell/step";

/** After one of these, the same words may run something else, or run it somewhere else. */
const CHANGES_THE_SHELL =
  setOf(`cd pushd popd export declare typeset local readonly unset set shopt shift alias
  unalias hash enable trap umask ulimit source . eval exec read mapfile readarray getopts let`);

export interface TracedCommand extends Judgement {
  /** Every command that would run, those that a wrapper or an option starts included. */
  steps: Step[];
}

class Tracing extends Inspection {
  readonly steps: Step[] = [];

  override command(step: Step): number {
    this.steps.push(step);
    return super.command(step);
  }
}

export function effectsOf(command: string, place: Place): TracedCommand {
  const tracing = new Tracing(place, command.length);
  return { ...tracing.judge(() => tracing.machine.whole(command)), steps: tracing.steps };
}

export function changesTheShell({ program, args }: Step): boolean {
  return CHANGES_THE_SHELL.has(program) || (program === "printf" && /^-v/.test(args[0]?.value ?? ""));
}
