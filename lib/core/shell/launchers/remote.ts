import { type Arg, derive, joinWords, SOME_HOME, SOME_PROJECT } from "../data";
import { grammar, Options } from "../options";
import type { Step } from "../step";
import { type Launch, type Launcher, ordered, scriptFromInput, splitCommand } from "./launch";

export const SSH_OPTIONS = "-B -b -c -D -E -e -F -I -i -J -L -l -m -O -o -P -p -Q -R -S -W -w";
export const DOCKER_OPTIONS =
  "-H --host -c --context --config -l --log-level -f --file -p --project-name --profile --env-file --project-directory --url --connection --namespace";
export const DOCKER_RUN_OPTIONS = `-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name
  --network --net --entrypoint -l --label -h --hostname -m --memory --cpus --platform --restart --pid --ipc --uts
  --userns --cap-add --cap-drop --device --security-opt --add-host --dns --gpus --tmpfs --shm-size --ulimit --pull
  --log-driver --log-opt --volumes-from --link --expose --group-add --runtime --index --detach-keys --health-cmd`;
export const KUBECTL_OPTIONS = `-n --namespace --context --kubeconfig --cluster --user -s --server --token --as -c
  --container -l --selector -o --output -f --filename --replicas --image --grace-period --timeout --request-timeout`;

/** Another machine: this one's folders say nothing about it. */
function elsewhere(step: Step, where: Arg | undefined, folders: string[]): Omit<Launch, "own"> {
  return {
    environment: [derive(step.name, `HOME=${SOME_HOME}`)],
    folders,
    frame: { remote: where?.text ?? step.program, shell: step.frame.shell + 1 },
  };
}

const inContainer = (step: Step, name: Arg | undefined, workdir?: Arg): Omit<Launch, "own"> =>
  elsewhere(step, name, [`${SOME_HOME}/${SOME_PROJECT}`, workdir?.value ?? "."]);

const SSH = ordered(SSH_OPTIONS);

const ssh: Launcher = (step) => {
  const [host, ...rest] = new Options(step.args, SSH).operands;
  if (!host) return undefined;
  // Options may also follow the host.
  const { command } = splitCommand(rest, SSH);
  const own = step.args.slice(0, step.args.length - command.length);
  const place = elsewhere(step, host, [SOME_HOME]);
  if (command.length > 0) return { own, ...place, scripts: [joinWords(command)] };
  const scripts = scriptFromInput(step);
  return scripts.length > 0
    ? { own, ...place, scripts, frame: { ...place.frame, stdin: undefined } }
    : undefined;
};

const DOCKER = ordered(DOCKER_OPTIONS);
const DOCKER_RUN = ordered(DOCKER_RUN_OPTIONS);

const docker: Launcher = (step) => {
  let { operands } = new Options(step.args, DOCKER);
  if (/^(?:compose|container)$/.test(operands[0]?.value ?? ""))
    operands = new Options(operands.slice(1), DOCKER).operands;
  if (!/^(?:exec|run)$/.test(operands[0]?.value ?? "")) return undefined;
  const { command, options } = splitCommand(operands.slice(1), DOCKER_RUN, 1);
  const words = [...options.values("--entrypoint"), ...command];
  if (words.length === 0) return undefined;
  const own = step.args.slice(0, step.args.length - command.length);
  return {
    own,
    ...inContainer(step, options.operands[0], options.value("-w", "--workdir")),
    commands: [words],
  };
};

const KUBECTL = grammar(KUBECTL_OPTIONS);

const kubectl: Launcher = (step) => {
  const { operands, separator } = new Options(step.args, KUBECTL);
  if (!operands.slice(0, 2).some(({ value }) => /^(?:exec|run|debug|rsh)$/.test(value))) return undefined;
  const command =
    separator === undefined
      ? step.args.slice(step.args.indexOf(operands[2]!) >>> 0)
      : operands.slice(separator);
  if (command.length === 0) return undefined;
  return { own: step.args.slice(0, -command.length), ...inContainer(step, operands[1]), commands: [command] };
};

const HOSTED = grammar("-a --app -r --remote -c -C --command --zone --project");

/** `heroku run …`, `vagrant ssh -c …`, `gcloud compute ssh --command …`, `lxc exec NAME -- …` and their kin. */
const hosted: Launcher = (step) => {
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

const ANSIBLE = grammar("-a --args -m --module-name -i --inventory -u --user -e -l --limit -f");

const ansible: Launcher = (step) => {
  const options = new Options(step.args, ANSIBLE);
  const script = options.value("-a", "--args");
  const action = options.value("-m", "--module-name")?.value ?? "command";
  if (!script || !/(?:^|\.)(?:shell|command|raw)$/.test(action)) return undefined;
  return { own: options.operands, ...elsewhere(step, options.operands[0], [SOME_HOME]), scripts: [script] };
};

export const REMOTE: Record<string, Launcher> = {
  "ssh autossh mosh": ssh,
  "docker podman nerdctl docker-compose podman-compose": docker,
  "kubectl oc": kubectl,
  "heroku railway vagrant fly flyctl gcloud lxc incus multipass minikube": hosted,
  ansible,
};
