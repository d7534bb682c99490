import { SOME_HOME } from "../../../shell/data";
import type { Launcher } from "../../../shell/launchers/launch";
import { grammar, Options } from "../../../shell/options";
import { inWords } from "../../../text/words";
import { clause } from "../../commands/wording";
import { elsewhere } from "../network/elsewhere";
import { type Programs, singleDash } from "../program";
import { DEPLOYS } from "./hosting";

const ANSIBLE = grammar("-a --args -m --module-name -i --inventory -u --user -e -l --limit -f");

const ansible: Launcher = (step) => {
  const options = new Options(step.args, ANSIBLE);
  const script = options.value("-a", "--args");
  const action = options.value("-m", "--module-name")?.value ?? "command";
  if (!script || !/(?:^|\.)(?:shell|command|raw)$/.test(action)) return undefined;
  return { own: options.operands, ...elsewhere(step, options.operands[0], [SOME_HOME]), scripts: [script] };
};

const TEARS_DOWN = "destroy|down|delete|remove !--preview-only";

export const INFRASTRUCTURE: Programs = {
  "terraform tofu terragrunt": {
    options: singleDash("-var -var-file -target -out"),
    dispatches: true,
    reads: ["validate|show|output|version|providers|graph", "state|workspace list|show", "fmt -check"],
    holds: {
      destroy_infrastructure: [
        "run-all? destroy|force-unlock",
        "apply -destroy",
        "state|workspace rm|push|delete !-dry-run",
      ],
      apply_infrastructure: ["run-all? apply|import|taint", "state mv|replace-provider"],
    },
    wording: {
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
    examples: {
      destroy_infrastructure: ["terraform -chdir=prod destroy", "terraform apply -destroy"],
      apply_infrastructure: ["terraform apply -auto-approve"],
      passes: [
        "terraform plan -destroy -out x",
        "terraform state list",
        "terraform destroy -help",
        "terraform init",
      ],
    },
  },
  packer: { options: singleDash("-var -var-file") },
  pulumi: {
    verbs: "all",
    holds: {
      destroy_infrastructure: [TEARS_DOWN, "stack|state rm|delete"],
      apply_infrastructure: "up|update",
    },
    examples: { apply_infrastructure: ["pulumi up -y"], passes: ["pulumi preview"] },
  },
  "cdk cdktf sam serverless sls sst": {
    verbs: "all",
    holds: { destroy_infrastructure: TEARS_DOWN, deploy: DEPLOYS },
    examples: { destroy_infrastructure: ["npx cdk destroy --all"] },
  },
  amplify: { verbs: "all", holds: { destroy_infrastructure: TEARS_DOWN } },
  "ansible-playbook": {
    holds: { apply_infrastructure: "* !--check|-C|--syntax-check|--list-tasks|--list-hosts" },
    examples: {
      apply_infrastructure: ["ansible-playbook site.yml"],
      passes: ["ansible-playbook site.yml --check"],
    },
  },
  ansible: {
    options: grammar("-m --module-name -a --args -i -u -e -l"),
    launcher: ansible,
    holds: { apply_infrastructure: "-m !-m=ping|-m=setup|-m=shell|-m=command|-m=debug|--check" },
    examples: { passes: ["ansible all -m ping"] },
  },
};
