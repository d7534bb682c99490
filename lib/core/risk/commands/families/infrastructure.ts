import type { Rule } from "../rule";

const KUBECTL = "kubectl|oc";
const TERRAFORM = "terraform|tofu|terragrunt";
const GONE = "Deleted resources, and the data in them, cannot be restored.";

export const INFRASTRUCTURE: Rule[] = [
  {
    id: "delete_in_cluster",
    score: 8,
    title: "Delete or drain in a cluster",
    reason: "Running workloads stop, and their volumes can go with them.",
    irreversible: GONE,
    commands: [
      `${KUBECTL} delete|drain`,
      "helm|helmfile uninstall|delete|del|un|destroy",
      "kubeadm reset",
      "eksctl|kops|flux|istioctl delete|uninstall",
      "argocd * delete",
      "nomad job|node? stop|drain",
    ],
    unless: "--dry-run",
    match: ["kubectl delete ns shop", "helm -n shop uninstall api", "kubectl delete pod x --dry-run=none"],
    ignore: ["kubectl delete pod x --dry-run=client", "kubectl get pod delete", "kubectl delete --help"],
  },
  {
    id: "change_cluster",
    score: 7,
    title: "Change a cluster",
    reason: "It changes what is running, in whichever cluster the current context points at.",
    commands: [
      `${KUBECTL} apply|create|replace|patch|edit|scale|set|cordon|taint|expose|autoscale`,
      `${KUBECTL} rollout restart|undo|pause`,
      "helm|helmfile install|upgrade|rollback|apply|sync",
      "argocd app sync|rollback",
      "nomad job? run",
    ],
    unless: "--dry-run",
    match: ["kubectl apply -f app.yaml", "kubectl rollout restart deploy/api", "helm upgrade api ."],
    ignore: ["kubectl apply -f a --dry-run=server", "kubectl rollout status deploy/api", "helm template ."],
  },
  {
    id: "destroy_infrastructure",
    score: 9,
    title: "Destroy infrastructure",
    reason: "It removes real servers, databases or networks, or the record of them.",
    irreversible: GONE,
    commands: [
      `${TERRAFORM} run-all? destroy|force-unlock`,
      `${TERRAFORM} apply -destroy`,
      `${TERRAFORM} state|workspace rm|push|delete !-dry-run`,
      "pulumi|cdk|cdktf|sam|serverless|sls|sst|amplify destroy|down|delete|remove !--preview-only",
      "pulumi stack|state rm|delete",
    ],
    match: ["terraform -chdir=prod destroy", "terraform apply -destroy", "npx cdk destroy --all"],
    ignore: ["terraform plan -destroy -out x", "terraform state list", "terraform destroy -help"],
  },
  {
    id: "apply_infrastructure",
    score: 7,
    title: "Change infrastructure",
    reason: "It creates, replaces or removes real resources, and the plan is not shown here.",
    commands: [
      `${TERRAFORM} run-all? apply|import|taint`,
      `${TERRAFORM} state mv|replace-provider`,
      "pulumi up|update",
      "ansible-playbook * !--check|-C|--syntax-check|--list-tasks|--list-hosts",
      "ansible -m !-m=ping|-m=setup|-m=shell|-m=command|-m=debug|--check",
    ],
    match: ["terraform apply -auto-approve", "pulumi up -y", "ansible-playbook site.yml"],
    ignore: ["terraform init", "pulumi preview", "ansible-playbook site.yml --check", "ansible all -m ping"],
  },
  {
    id: "deploy",
    score: 7,
    title: "Deploy",
    reason: "It changes what real users get.",
    commands: [
      "cdk|cdktf|sam|serverless|sls|sst|fly|flyctl|firebase|wrangler|kamal|eb|supabase|skaffold *? deploy|rollback",
      "cap * deploy*",
      "vercel|netlify --prod",
      "vercel promote|rollback",
      "railway up",
      "supabase db push",
      "git push heroku|dokku",
      "npm|pnpm|yarn|bun|make|just run? deploy|deploy:prod*|deploy-prod*",
    ],
    unless: "--dry-run -n",
    match: ["fly deploy", "vercel --prod", "npm run deploy"],
    ignore: ["vercel ls", "wrangler deploy --dry-run", "make -n deploy"],
  },
];
