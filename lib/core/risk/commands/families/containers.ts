import { joinPath } from "../../../shell/data";
import { isVital, survey } from "../../paths/zones";
import type { Call } from "../call";
import { hostOf, isLoopback } from "../hosts";
import { indexPatterns, matchesPattern } from "../patterns";
import { READS } from "../reads";
import type { Rule } from "../rule";

const ENGINE = "docker|podman|nerdctl";
const ANY = `${ENGINE}|docker-compose|podman-compose`;

const ENGINE_READS = indexPatterns(READS.map((text): [string, true] => [text, true])).get("docker") ?? [];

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

export const CONTAINERS: Rule[] = [
  {
    id: "stop_container",
    score: 7,
    title: "Stop, restart or remove a container",
    reason: "Whoever is using it is cut off, and the agent may be running in it.",
    commands: [
      `${ANY} container|compose|pod? stop|kill|restart|rm|remove|down|pause`,
      `${ENGINE} service|stack|swarm|node rm|remove|leave|scale|update|deploy`,
      "crictl stop|stopp|rm|rmp",
    ],
    unless: "--dry-run",
    match: [
      "docker restart hermes",
      "docker compose -f prod.yml down",
      "docker container rm -f db",
      "docker-compose stop",
    ],
    ignore: ["docker run --rm alpine echo stop", "docker compose up -d", "docker logs -f restart"],
  },
  {
    id: "delete_container_data",
    score: 8,
    title: "Delete container volumes or images",
    reason: "Volumes hold databases and uploads, and nothing keeps a copy.",
    irreversible: "Deleted volumes cannot be restored.",
    commands: [
      `${ENGINE} system|volume|container|image|network|builder prune|reset`,
      `${ENGINE} volume|network|secret rm|remove`,
      `${ANY} compose? down -v|--volumes`,
      `${ENGINE} rmi -f|--force`,
      "minikube|kind|k3d|colima cluster? delete",
      "vagrant destroy",
    ],
    unless: "--dry-run",
    match: ["docker volume rm pgdata", "podman volume prune -f", "docker compose down -v"],
    ignore: ["docker volume ls", "docker system df"],
  },
  {
    id: "container_escape",
    score: 8,
    title: "Give a container control of the machine",
    reason: "With these options the container can do anything the machine's root user can.",
    commands: [`${ANY} container|compose? run|create|exec`],
    when: (call) =>
      call.has("--privileged") ||
      call.options
        .values("--pid", "--userns", "--cap-add")
        .some(({ value }) => /^(?:host|all|(?:cap_)?sys_(?:admin|module))$/i.test(value)) ||
      mountsHost(call),
    match: [
      "docker run -v /var/run/docker.sock:/d.sock img",
      "docker run --pid=host img",
      "docker run --mount type=bind,source=/,target=/h img",
      "docker run -v ~/.ssh:/k img",
    ],
    ignore: ['docker run --rm -v "$PWD":/app node npm test', "docker run -v data:/data img"],
  },
  {
    id: "other_daemon",
    score: 7,
    title: "Act on another machine's containers",
    reason: "The command goes to a different container daemon than this machine's own.",
    commands: [ANY],
    when: (call) =>
      (call.words[0] === "context" && call.words[1] === "use") ||
      (usesOtherDaemon(call) && !ENGINE_READS.some(([pattern]) => matchesPattern(pattern, call, false))),
    match: [
      "docker -H tcp://prod.example.com:2375 run img",
      "export DOCKER_HOST=ssh://prod; docker compose up",
      "docker context use prod",
    ],
    ignore: ["docker --context prod ps", "DOCKER_HOST=unix:///run/user/1/docker.sock docker build ."],
  },
];
