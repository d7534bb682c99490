import type { Call } from "../call";
import type { Rule } from "../rule";

const GROUPED = `gcloud|az|doctl|hcloud|linode-cli|vultr-cli|scw|oci|ibmcloud|openstack|exo|civo|fly|flyctl|vercel|
  netlify|railway|render|wrangler|supabase|databricks|stripe`;

export const GROUPED_PROGRAMS: ReadonlySet<string> = new Set(GROUPED.split(/[|\s]+/));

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

export const CLOUD: Rule[] = [
  {
    id: "delete_in_cloud",
    score: 8,
    title: "Delete cloud resources",
    reason: "Stored objects, servers or databases would be removed.",
    irreversible: "Deleted resources, and the data in them, cannot be restored.",
    commands: [
      "aws * delete*|terminate-*|deregister-*|purge-*|remove-*|batch-delete-*|schedule-key-deletion|release-*|close-account",
      "aws s3 rm|rb|mv",
      "aws s3 sync --delete",
      "gsutil|s3cmd|mc|azcopy|bq|b2 rm|rb|del|remove|delete*",
      "gsutil rsync -d !-n",
      "rclone delete|deletefile|purge|cleanup|sync|move !-n",
      "heroku|firebase|netlify|dokku *:destroy|destroy|*:delete|*:remove|pg:reset|pg:backups:restore|hosting:disable",
    ],
    unless: "--dryrun --dry-run",
    match: [
      "aws s3 sync . s3://site --delete",
      "aws dynamodb delete-table --table-name t",
      "rclone purge r:x",
      "heroku pg:reset DATABASE",
    ],
    ignore: [
      "aws ec2 terminate-instances --dry-run --instance-ids i-1",
      "aws s3 ls s3://delete-me",
      "aws s3 rm help",
    ],
  },
  {
    id: "delete_in_cloud",
    score: 8,
    title: "Delete cloud resources",
    reason: "Servers, databases or whole projects would be removed.",
    irreversible: "Deleted resources, and the data in them, cannot be restored.",
    commands: [`${GROUPED} *`],
    unless: "--dry-run",
    when: (call) => verbOf(call, DELETES),
    match: [
      "gcloud sql instances delete db",
      "doctl compute droplet delete 7",
      "fly apps destroy shop",
      "az storage blob delete-batch -s x",
    ],
    ignore: ["gcloud compute instances describe delete", "az vm list"],
  },
  {
    id: "change_in_cloud",
    score: 7,
    title: "Change cloud resources",
    reason: "It changes live services, who can reach them, or what they cost.",
    commands: [
      `aws * stop-*|reboot-*|modify-*|update-*|put-*|create-*|attach-*|detach-*|authorize-*|revoke-*|disable-*|change-*|
       set-*|add-*|run-instances|restore-*|failover-*|rotate-*|send-*|publish|deploy !--generate-cli-skeleton`,
      "gsutil iam|acl|lifecycle ch|set",
      "heroku config:set|config:unset|ps:scale|ps:stop|ps:restart|restart|maintenance:on|rollback|releases:rollback",
    ],
    when: (call) => call.words[1] !== "update-kubeconfig",
    unless: "--dry-run",
    match: [
      "aws iam create-access-key --user-name x",
      "aws ec2 stop-instances --instance-ids i-1",
      "heroku ps:scale web=0",
    ],
    ignore: ["aws eks update-kubeconfig --name x", "aws sts get-caller-identity", "heroku logs"],
  },
  {
    id: "change_in_cloud",
    score: 7,
    title: "Change cloud resources",
    reason: "It changes live services, who can reach them, or what they cost.",
    commands: [`${GROUPED} * *`],
    unless: "--dry-run --local",
    when: (call) => !LOCAL_SETTINGS.test(call.words[0] ?? "") && verbOf(call, CHANGES),
    match: [
      "gcloud compute instances stop web",
      "az vm deallocate -n web",
      "gcloud run deploy api",
      "stripe refunds create",
    ],
    ignore: ["gcloud config set project x", "az account set -s x"],
  },
];
