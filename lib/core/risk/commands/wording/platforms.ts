import { inWords } from "../../../text/words";
import { clause, type Line, phrase, pick, the, type Wording } from "./line";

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

const KINDS = {
  ns: "namespace",
  po: "pod",
  deploy: "deployment",
  svc: "service",
  sts: "statefulset",
  ds: "daemonset",
  cm: "configmap",
  pvc: "volume claim",
  pv: "volume",
};

function resources(line: Line, words: string[]): string | undefined {
  const files = line.values("-f --filename -k");
  if (files.length > 0)
    return files.includes("-") || words.length > 0 ? undefined : `what is in ${inWords(files)}`;
  if (words.length > 1 && words[0]?.includes("/")) return inWords(words);
  const [written, ...names] = words.length === 1 ? words[0]!.split("/") : words;
  if (!written || !/^[a-z]+$/.test(written) || written === "all") return undefined;
  const kind = pick(KINDS, written) ?? written.replace(/(?<=ss)es$|(?<!s)s$/, "");
  const selector = line.value("-l --selector");
  if (line.has("--all") || selector) return `every ${kind}${clause("labelled", selector)}`;
  return the(kind, names);
}

function cluster(line: Line): string | undefined {
  const [verb, ...rest] = line.words;
  if (verb === "delete") return phrase`Delete ${resources(line, rest)}`;
  if (verb === "apply") return phrase`Apply ${resources(line, rest)}`;
  if (verb === "scale") return phrase`Scale ${resources(line, rest)} to ${line.value("--replicas")} replicas`;
  if (verb === "drain") return phrase`Drain ${the("node", rest)}`;
  if (verb !== "rollout") return undefined;
  return phrase`${pick({ restart: "Restart", undo: "Roll back" }, rest[0])} ${resources(line, rest.slice(1))}`;
}

const inCluster = (line: Line): string =>
  clause("in namespace", line.value("-n --namespace")) + clause("on", line.value("--context --kube-context"));

export const PLATFORMS: Record<string, Wording> = {
  "docker podman docker-compose": {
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
  "kubectl oc": {
    valued: "-n --namespace --context -f --filename -k -l --selector --replicas --timeout",
    flags: "--all --ignore-daemonsets --ignore-not-found --wait",
    say: (line) =>
      line.call.variable("KUBECONFIG") ? undefined : phrase`${cluster(line)}${inCluster(line)}`,
  },
  helm: {
    valued: "-n --namespace --kube-context -f --values --timeout",
    flags: "--install --wait --atomic",
    say(line) {
      const [verb, ...names] = line.words;
      if (verb === "uninstall") return phrase`Uninstall ${the("release", names)}${inCluster(line)}`;
      const does = pick({ install: "Install", upgrade: "Upgrade" }, verb);
      return phrase`${does} the release ${names[0]} from ${names[1]}${inCluster(line)}`;
    },
  },
  "terraform tofu": {
    byFolder: true,
    valued: "-chdir -target -var-file",
    flags: "-auto-approve -destroy -input -no-color",
    singleDash: true,
    say(line) {
      const [verb, ...rest] = line.words;
      const targets = inWords(line.values("-target"));
      const where = ` in ${line.value("-chdir") ?? "this folder"}${clause("with", inWords(line.values("-var-file")))}`;
      if (verb === "destroy" || (verb === "apply" && line.has("-destroy")))
        return `Destroy ${targets || "everything that Terraform manages"}${where}`;
      if (verb === "apply")
        return `Apply ${rest[0] ? `the plan ${rest[0]}` : "Terraform's changes"}${clause("to", targets)}${where}`;
      return verb === "state" && rest[0] === "rm"
        ? `Make Terraform forget ${inWords(rest.slice(1))}${where}`
        : undefined;
    },
  },
};
