import { grammar } from "../../../shell/options";
import type { Call } from "../../commands/call";
import { phrase } from "../../commands/wording";
import { uploadInWords } from "../files/files";
import { hosted } from "../network/elsewhere";
import { HELP, type Program, type Programs, when } from "../program";

/** These name the thing first and the verb last, so a read verb ends the search: `… describe delete`. */
function verbOf(call: Call, verbs: RegExp): boolean {
  const verb = call.words.find(
    (word) => verbs.test(word) || /^(?:list|ls|describe|show|get|logs?|read|help|tail)$/.test(word),
  );
  return verb !== undefined && verbs.test(verb);
}

const DELETES = /^(?:delete|destroy|remove|rm|purge|terminate|down)(?:-|$)/;
const CHANGES =
  /^(?:stop|restart|reboot|reset|deallocate|resize|scale|deploy|update|patch|create|disable|suspend|power-off|poweroff|shutdown|rebuild|failover|restore|rollback|unset|put|set|cancel|add-iam-policy-binding|set-iam-policy)$/;
const LOCAL_SETTINGS =
  /^(?:config|configure|auth|account|components|extension|context|local|completion|migration)$/;

/** What is held of any vendor's program that is laid out as `gcloud` is. */
export const GROUPED: Program["holds"] = {
  delete_in_cloud: when("*", (call) => verbOf(call, DELETES)),
  change_in_cloud: when(
    "* * !--local",
    (call) => !LOCAL_SETTINGS.test(call.words[0] ?? "") && verbOf(call, CHANGES),
  ),
};

const OWN_SETTINGS = "config|configure|auth|account|components|extension|bicep";
const GROUPED_READS = "* *? *? list|describe|show";
const REMOVES = "rm|rb|del|remove|delete*";
const TO_GOOGLE_STORAGE = "storage? cp|rsync|mv * gs://*";

export const CLOUD: Programs = {
  aws: {
    passes: ["eks update-kubeconfig", "configure", "s3 cp|sync"],
    verbs: "all",
    options: grammar(
      "--profile --region --output --query --endpoint-url --filters --exclude --include --name --value",
    ),
    help: `${HELP} help`,
    dispatches: true,
    machineWide: true,
    reads: "* describe-*|list-*|ls|get-caller-identity",
    holds: {
      delete_objects: [
        "* delete*|terminate-*|deregister-*|purge-*|remove-*|batch-delete-*|schedule-key-deletion|release-*|close-account",
        "s3 rm|rb|mv",
        "s3 sync --delete",
      ],
      change_in_cloud: when(
        `* stop-*|reboot-*|modify-*|update-*|put-*|create-*|attach-*|detach-*|authorize-*|revoke-*|disable-*|change-*|
         set-*|add-*|run-instances|restore-*|failover-*|rotate-*|send-*|publish|deploy !--generate-cli-skeleton`,
        ({ words }) => words[1] !== "update-kubeconfig",
      ),
      reveal_secret: [
        "secretsmanager get-secret-value|batch-get-secret-value",
        "ssm get-parameter* --with-decryption",
        "configure export-credentials",
        "configure get *secret*|*token*",
      ],
      upload_files: ["s3 cp|sync|mv * s3://*", "s3api put-object"],
    },
    wording: {
      byFolder: true,
      valued: "--region",
      flags: "--recursive",
      say(line) {
        const [service, verb, ...paths] = line.words;
        if (service !== "s3") return undefined;
        if (verb === "cp" || verb === "sync") return uploadInWords(paths);
        if (verb !== "rm") return undefined;
        return phrase`Delete ${line.has("--recursive") ? "everything under " : ""}${paths[0]}`;
      },
    },
    examples: {
      delete_objects: ["aws s3 sync . s3://site --delete", "aws dynamodb delete-table --table-name t"],
      change_in_cloud: [
        "aws iam create-access-key --user-name x",
        "aws ec2 stop-instances --instance-ids i-1",
      ],
      reveal_secret: ["aws secretsmanager get-secret-value --secret-id db"],
      upload_files: ["aws s3 cp db.sql s3://bucket/"],
      passes: [
        "aws ec2 terminate-instances --dry-run --instance-ids i-1",
        "aws s3 ls s3://delete-me",
        "aws s3 rm help",
        "aws eks update-kubeconfig --name x",
        "aws sts get-caller-identity",
        "aws secretsmanager list-secrets",
        "aws s3 cp s3://bucket/a .",
      ],
    },
  },
  gcloud: {
    passes: OWN_SETTINGS,
    verbs: "all",
    options: grammar("--project --zone --region --format --filter --account --configuration"),
    launcher: hosted,
    dispatches: true,
    machineWide: true,
    reads: GROUPED_READS,
    holds: {
      ...GROUPED,
      reveal_secret: ["auth *? print-access-token|print-identity-token", "secrets versions access"],
      upload_files: TO_GOOGLE_STORAGE,
    },
    examples: {
      delete_in_cloud: ["gcloud sql instances delete db"],
      change_in_cloud: ["gcloud compute instances stop web", "gcloud run deploy api"],
      passes: ["gcloud compute instances describe delete", "gcloud config set project x"],
    },
  },
  az: {
    passes: OWN_SETTINGS,
    verbs: "all",
    options: grammar("-n --name -g --resource-group --subscription -o --output --query"),
    dispatches: true,
    machineWide: true,
    reads: GROUPED_READS,
    holds: {
      ...GROUPED,
      reveal_secret: ["keyvault secret show|download", "account get-access-token"],
      upload_files: "storage blob|file upload*",
    },
    examples: {
      delete_in_cloud: ["az storage blob delete-batch -s x"],
      change_in_cloud: ["az vm deallocate -n web"],
      passes: ["az vm list", "az account set -s x"],
    },
  },
  doctl: {
    verbs: "all",
    help: HELP,
    reads: GROUPED_READS,
    holds: GROUPED,
    examples: { delete_in_cloud: ["doctl compute droplet delete 7"] },
  },
  "hcloud linode-cli vultr-cli scw oci ibmcloud openstack exo civo render databricks": {
    verbs: "all",
    help: HELP,
    holds: GROUPED,
    examples: { change_in_cloud: ["stripe refunds create"] },
  },

  stripe: {
    help: HELP,
    verbs: "all",
    // It fakes an event in test mode.
    passes: "trigger !--live",
    holds: { ...GROUPED, payment: "projects add|upgrade" },
  },

  gsutil: {
    verbs: "all",
    holds: {
      delete_objects: [REMOVES, "rsync -d !-n"],
      change_in_cloud: "iam|acl|lifecycle ch|set",
      upload_files: TO_GOOGLE_STORAGE,
    },
  },
  s3cmd: { verbs: "all", holds: { delete_objects: REMOVES, upload_files: "put|sync" } },
  azcopy: { holds: { delete_objects: REMOVES, upload_files: "copy|sync * http*" } },
  "mc b2": { verbs: "all", holds: { delete_objects: REMOVES } },
  rclone: {
    holds: {
      delete_objects: "delete|deletefile|purge|cleanup|sync|move !-n",
      upload_files: "copy|copyto|sync|move|moveto * *:*",
    },
    examples: {
      delete_objects: ["rclone purge r:x"],
      upload_files: ["rclone copy . remote:x"],
      passes: ["rclone copy remote:x ."],
    },
  },
};
