import type { RuleTable } from "../rule";

/** Rules about clouds, clusters and containers. */
export const PLATFORMS_RULES = {
  delete_objects: {
    id: "delete_in_cloud",
    score: 8,
    title: "Delete cloud resources",
    reason: "Stored objects, servers or databases would be removed.",
    irreversible: "Deleted resources, and the data in them, cannot be restored.",
    unless: "--dryrun --dry-run",
  },
  delete_in_cloud: {
    score: 8,
    title: "Delete cloud resources",
    reason: "Servers, databases or whole projects would be removed.",
    irreversible: "Deleted resources, and the data in them, cannot be restored.",
    unless: "--dry-run",
  },
  change_in_cloud: {
    score: 7,
    title: "Change cloud resources",
    reason: "It changes live services, who can reach them, or what they cost.",
    unless: "--dry-run",
  },
  stop_container: {
    score: 7,
    title: "Stop, restart or remove a container",
    reason: "Whoever is using it is cut off, and the agent may be running in it.",
    unless: "--dry-run",
  },
  delete_container_data: {
    score: 8,
    title: "Delete container volumes or images",
    reason: "Volumes hold databases and uploads, and nothing keeps a copy.",
    irreversible: "Deleted volumes cannot be restored.",
    unless: "--dry-run",
  },
  container_escape: {
    score: 8,
    title: "Give a container control of the machine",
    reason: "With these options the container can do anything the machine's root user can.",
  },
  other_daemon: {
    score: 7,
    title: "Act on another machine's containers",
    reason: "The command goes to a different container daemon than this machine's own.",
  },
  delete_in_cluster: {
    score: 8,
    title: "Delete or drain in a cluster",
    reason: "Running workloads stop, and their volumes can go with them.",
    irreversible: "Deleted resources, and the data in them, cannot be restored.",
    unless: "--dry-run",
  },
  change_cluster: {
    score: 7,
    title: "Change a cluster",
    reason: "It changes what is running, in whichever cluster the current context points at.",
    unless: "--dry-run",
  },
  destroy_infrastructure: {
    score: 9,
    title: "Destroy infrastructure",
    reason: "It removes real servers, databases or networks, or the record of them.",
    irreversible: "Deleted resources, and the data in them, cannot be restored.",
  },
  apply_infrastructure: {
    score: 7,
    title: "Change infrastructure",
    reason: "It creates, replaces or removes real resources, and the plan is not shown here.",
  },
  deploy: {
    score: 7,
    title: "Deploy",
    reason: "It changes what real users get.",
    unless: "--dry-run -n",
  },
} satisfies RuleTable;
