import type { Launcher } from "../../../shell/launchers/launch";
import { grammar, Options } from "../../../shell/options";
import { inWords } from "../../../text/words";
import { clause, type Line, phrase, pick, the } from "../../commands/wording";
import { inContainer } from "../network/elsewhere";
import { type Program, type Programs, singleDash, when } from "../program";

const KUBECTL = grammar(`-n --namespace --context --kubeconfig --cluster --user -s --server --token --as -c
  --container -l --selector -o --output -f --filename --replicas --image --grace-period --timeout --request-timeout`);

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

const SECRET = "get secret|secrets|secret/*";
const RELEASES: Program["holds"] = {
  delete_in_cluster: "uninstall|delete|del|un|destroy",
  change_cluster: "install|upgrade|rollback|apply|sync",
};

export const CLUSTERS: Programs = {
  "kubectl oc": {
    options: KUBECTL,
    launcher: kubectl,
    dispatches: true,
    machineWide: true,
    printsShellSetup: true,
    reads: [
      "get|describe|logs|top|explain|version|api-resources|api-versions|cluster-info|diff|events",
      "auth|config|rollout can-i|whoami|view|current-context|get-contexts|status|history",
    ],
    holds: {
      reveal_secret: [`${SECRET} -o=yaml|-o=json|--output=yaml|--output=json`, "config view --raw"],
      reveal_cluster_secret: when(SECRET, (call) => call.mentions(/\.data\b/)),
      delete_in_cluster: "delete|drain",
      change_cluster: [
        "apply|create|replace|patch|edit|scale|set|cordon|taint|expose|autoscale",
        "rollout restart|undo|pause",
      ],
    },
    wording: {
      valued: "-n --namespace --context -f --filename -k -l --selector --replicas --timeout",
      flags: "--all --ignore-daemonsets --ignore-not-found --wait",
      say: (line) =>
        line.call.variable("KUBECONFIG") ? undefined : phrase`${cluster(line)}${inCluster(line)}`,
    },
    examples: {
      reveal_secret: ["kubectl get secret db -o yaml"],
      reveal_cluster_secret: ["kubectl get secret db -o jsonpath='{.data.password}'"],
      delete_in_cluster: ["kubectl delete ns shop", "kubectl delete pod x --dry-run=none"],
      change_cluster: ["kubectl apply -f app.yaml", "kubectl rollout restart deploy/api"],
      passes: [
        "kubectl get secrets",
        "kubectl get secrets -o name",
        "kubectl delete pod x --dry-run=client",
        "kubectl get pod delete",
        "kubectl delete --help",
        "kubectl apply -f a --dry-run=server",
        "kubectl rollout status deploy/api",
      ],
    },
  },
  helm: {
    options: grammar("-n --namespace --kube-context --kubeconfig -f --values --set --version"),
    dispatches: true,
    machineWide: true,
    reads: "list|ls|status|history|get|show|search|lint|version",
    holds: { ...RELEASES, publish_package: "push" },
    wording: {
      valued: "-n --namespace --kube-context -f --values --timeout",
      flags: "--install --wait --atomic",
      say(line) {
        const [verb, ...names] = line.words;
        if (verb === "uninstall") return phrase`Uninstall ${the("release", names)}${inCluster(line)}`;
        const does = pick({ install: "Install", upgrade: "Upgrade" }, verb);
        return phrase`${does} the release ${names[0]} from ${names[1]}${inCluster(line)}`;
      },
    },
    examples: {
      delete_in_cluster: ["helm -n shop uninstall api"],
      change_cluster: ["helm upgrade api ."],
      passes: ["helm template ."],
    },
  },
  helmfile: { holds: RELEASES },
  kubeadm: { holds: { delete_in_cluster: "reset" } },
  "eksctl kops flux istioctl": { verbs: "all", holds: { delete_in_cluster: "delete|uninstall" } },
  argocd: { verbs: "all", holds: { delete_in_cluster: "* delete", change_cluster: "app sync|rollback" } },
  nomad: {
    verbs: "all",
    options: singleDash(),
    holds: { delete_in_cluster: "job|node? stop|drain", change_cluster: "job? run" },
  },
};
