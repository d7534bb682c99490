import { type Arg, derive, SOME_HOME, SOME_PROJECT } from "../../../shell/data";
import type { Launch, Launcher } from "../../../shell/launchers/launch";
import { grammar, Options } from "../../../shell/options";
import type { Step } from "../../../shell/step";

/** Another machine: this one's folders say nothing about it. */
export function elsewhere(step: Step, where: Arg | undefined, folders: string[]): Omit<Launch, "own"> {
  return {
    environment: [derive(step.name, `HOME=${SOME_HOME}`)],
    folders,
    frame: { remote: where?.text ?? step.program, shell: step.frame.shell + 1 },
  };
}

export const inContainer = (step: Step, name: Arg | undefined, workdir?: Arg): Omit<Launch, "own"> =>
  elsewhere(step, name, [`${SOME_HOME}/${SOME_PROJECT}`, workdir?.value ?? "."]);

const HOSTED = grammar("-a --app -r --remote -c -C --command --zone --project");

/** `heroku run …`, `vagrant ssh -c …`, `gcloud compute ssh --command …`, `lxc exec NAME -- …` and their kin. */
export const hosted: Launcher = (step) => {
  const options = new Options(step.args, HOSTED);
  const { operands, separator } = options;
  const verb = operands.slice(0, 3).findIndex(({ value }) => /^(?:ssh|exec)$/.test(value));
  const runs = /^(?:heroku|railway)$/.test(step.program) && operands[0]?.value === "run";
  if (verb < 0 && !runs) return undefined;
  const given = options.values("-c", "-C", "--command");
  const place = inContainer(step, undefined);
  const own = operands.slice(0, runs ? 1 : verb + 1);
  if (given.length > 0 && !runs) return { own, ...place, scripts: given };
  const first = operands[separator ?? (runs ? 1 : operands.length)];
  if (!first) return undefined;
  const command = step.args.slice(step.args.indexOf(first));
  return { own, ...place, ...(command.length > 1 ? { commands: [command] } : { scripts: command }) };
};
