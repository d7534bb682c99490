import { joinPath } from "../../../shell/data";
import { type Launcher, ordered, splitCommand } from "../../../shell/launchers/launch";
import { grammar, Options } from "../../../shell/options";
import type { Call } from "../../commands/call";
import { isRead } from "../../commands/catalogue";
import { hostOf, isLoopback } from "../../commands/hosts";
import { clause, type Line, phrase, pick, the } from "../../commands/wording";
import { isVital, survey } from "../../paths/zones";
import { namesGate } from "../machine/agents";
import { hosted, inContainer } from "../network/elsewhere";
import { type Programs, when } from "../program";

const DOCKER_OPTIONS =
  "-H --host -c --context --config -l --log-level -f --file -p --project-name --profile --env-file --project-directory --url --connection --namespace";
const DOCKER_RUN_OPTIONS = `-e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name
  --network --net --entrypoint -l --label -h --hostname -m --memory --cpus --platform --restart --pid --ipc --uts
  --userns --cap-add --cap-drop --device --security-opt --add-host --dns --gpus --tmpfs --shm-size --ulimit --pull
  --log-driver --log-opt --volumes-from --link --expose --group-add --runtime --index --detach-keys --health-cmd`;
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

function mountsHost({ args, step, inspector }: Call): boolean {
  return args.some(({ value }, index) => {
    const isVolume = /^(?:-[a-z]{0,4}v|--volume)$/.test(args[index - 1]?.value ?? "");
    const source = (isVolume ? /^([^:]*):/ : /^(?:-v|--volume)=?([^:]*):|\b(?:source|src)=([^,]*)/).exec(
      value,
    );
    const path = (source?.[1] ?? source?.[2])?.replace(/^~/, () => step.home);
    if (!path?.startsWith("/")) return false;
    const spot = survey(joinPath(step.cwd, path), inspector.ledger.layout);
    return (
      isVital(spot) || spot.secret === "user" || spot.zone.startsWith("agent_") || path.endsWith(".sock")
    );
  });
}

function usesOtherDaemon(call: Call): boolean {
  const address =
    call.options.value("-H", "--host", "--url")?.value ??
    call.variable("DOCKER_HOST") ??
    call.variable("CONTAINER_HOST");
  const context = call.options.value("--context", "--connection")?.value ?? call.variable("DOCKER_CONTEXT");
  if (context && !/^(?:default|desktop-linux|colima|orbstack|rootless)$/.test(context)) return true;
  return !!address && !address.startsWith("unix:") && !isLoopback(hostOf(address) ?? "");
}

const escapes = (call: Call): boolean =>
  call.has("--privileged") ||
  call.options
    .values("--pid", "--userns", "--cap-add")
    .some(({ value }) => /^(?:host|all|(?:cap_)?sys_(?:admin|module))$/i.test(value)) ||
  mountsHost(call);

const CONTAINER_VERBS = { stop: "Stop", restart: "Restart", kill: "Kill", rm: "Remove", pause: "Pause" };

function compose(line: Line, [verb, ...names]: string[]): string | undefined {
  const project = line.value("-p --project-name") ?? "the Compose project in this folder";
  const what = the("service", names) ?? `every container of ${project}`;
  const volumes = line.has("-v --volumes") ? ", and delete the volumes" : "";
  return phrase`${verb === "down" ? "Stop and remove" : pick(CONTAINER_VERBS, verb)} ${what}${volumes}`;
}

function containers(line: Line): string | undefined {
  const words = line.words.slice(line.words[0] === "container" ? 1 : 0);
  const [first, second, ...rest] = words;
  // To Compose, -f names a file, which would be read here as a service.
  if (line.program.endsWith("-compose")) return line.has("-f") ? undefined : compose(line, words);
  if (first === "compose") return line.has("-f") ? undefined : compose(line, words.slice(1));
  if (first === "push") return phrase`Publish the image ${line.has("-a --all") ? undefined : second}`;
  if (first === "volume" && second === "rm") return phrase`Delete ${the("volume", rest)}`;
  if (first === "volume" && second === "prune") return "Delete unused container volumes";
  if (first === "system" && second === "prune")
    return `Delete stopped containers and unused ${line.has("--volumes") ? "volumes, " : ""}images and networks`;
  if (line.has("-a --all")) return undefined;
  const volumes = line.has("-v --volumes") ? ", and delete the volumes" : "";
  return phrase`${pick(CONTAINER_VERBS, first)} ${the("container", words.slice(1))}${volumes}`;
}

const DELETES_CLUSTER = "cluster? delete";

export const CONTAINERS: Programs = {
  "docker podman nerdctl docker-compose podman-compose": {
    // After `rm` or `down`, -f and -v take no value.
    options: grammar(
      `${DOCKER_OPTIONS} ${DOCKER_RUN_OPTIONS} --format --filter --tail --since`.replace(
        /(?<=\s)-[fv](?=\s)/g,
        "",
      ),
    ),
    launcher: docker,
    dispatches: true,
    machineWide: true,
    reads: [
      "ps|images|logs|inspect|info|version|stats|top|port|diff|history|events|search",
      "container|image|volume|network|context|system|compose|service|node ls|list|ps|inspect|logs|df|info|show|config|top",
      "config $",
    ],
    holds: {
      stop_agent: when("container|compose? stop|restart|kill|rm", namesGate),
      stop_container: [
        "container|compose|pod? stop|kill|restart|rm|remove|down|pause",
        "service|stack|swarm|node rm|remove|leave|scale|update|deploy",
      ],
      delete_container_data: [
        "system|volume|container|image|network|builder prune|reset",
        "volume|network|secret rm|remove",
        "compose? down -v|--volumes",
        "rmi -f|--force",
      ],
      container_escape: when("container|compose? run|create|exec", escapes),
      other_daemon: [(call: Call): boolean => usesOtherDaemon(call) && !isRead(call), "context use"],
      publish_package: ["image|manifest|compose? push", "buildx? build --push"],
    },
    wording: {
      byFolder: true,
      valued: "-H --host --context -t --time --timeout -p --project-name",
      flags: "-f --force -v --volumes -a --all --remove-orphans",
      say(line) {
        const variables = ["DOCKER_HOST", "CONTAINER_HOST", "DOCKER_CONTEXT"].map((name) =>
          line.call.variable(name),
        );
        return phrase`${containers(line)}${clause("on", line.value("-H --host --context") ?? variables.find(Boolean))}`;
      },
    },
    examples: {
      stop_agent: ["docker restart hermes"],
      stop_container: [
        "docker restart api",
        "docker compose -f prod.yml down",
        "docker container rm -f db",
        "docker-compose stop",
      ],
      delete_container_data: ["docker volume rm pgdata", "docker compose down -v", "podman volume prune -f"],
      container_escape: [
        "docker run -v /var/run/docker.sock:/d.sock img",
        "docker run --pid=host img",
        "docker run --mount type=bind,source=/,target=/h img",
        "docker run -v ~/.ssh:/k img",
      ],
      other_daemon: [
        "docker -H tcp://prod.example.com:2375 run img",
        "export DOCKER_HOST=ssh://prod; docker compose up",
        "docker context use prod",
      ],
      publish_package: ["docker push example/app:1"],
      passes: [
        "docker run --rm alpine echo stop",
        "docker compose up -d",
        "docker logs -f restart",
        "docker volume ls",
        "docker system df",
        'docker run --rm -v "$PWD":/app node npm test',
        "docker run -v data:/data img",
        "docker --context prod ps",
        "DOCKER_HOST=unix:///run/user/1/docker.sock docker build .",
      ],
    },
  },
  crictl: { holds: { stop_container: "stop|stopp|rm|rmp" } },
  "kind k3d colima": { holds: { delete_container_data: DELETES_CLUSTER } },
  minikube: { launcher: hosted, printsShellSetup: true, holds: { delete_container_data: DELETES_CLUSTER } },
  vagrant: {
    passes: "halt|suspend|resume|provision|box|global-status",
    verbs: "all",
    launcher: hosted,
    holds: { delete_container_data: "destroy" },
  },
};
