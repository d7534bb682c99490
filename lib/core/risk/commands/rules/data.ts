import type { RuleTable } from "../rule";

/** Rules about secrets, databases and backups. */
export const DATA_RULES = {
  reveal_secret: {
    score: 7,
    title: "Print a secret",
    reason: "The secret would reach the agent and its model.",
    irreversible: "A secret that was read cannot be unread.",
  },
  reveal_cluster_secret: {
    id: "reveal_secret",
    score: 7,
    title: "Print a cluster's secret",
    reason: "The secret would reach the agent and its model.",
  },
  print_secret: {
    id: "reveal_secret",
    score: 7,
    title: "Print a secret",
    reason:
      "It prints what was read from a secret file or the environment, which would reach the agent and its model.",
  },
  instance_credentials: {
    score: 8,
    title: "Ask the cloud for this machine's credentials",
    reason: "The metadata service hands out keys to the whole cloud account.",
  },
  change_secrets: {
    score: 8,
    title: "Change stored keys or secrets",
    reason: "Whatever relies on the old secret stops working, and a new one can let someone in.",
  },
  destructive_sql: {
    score: 8,
    title: "Destroy data in a database",
    reason: "It drops a table or database, or deletes or rewrites every row.",
    irreversible: "Only a backup would bring the data back.",
  },
  change_rows: {
    score: 7,
    title: "Change rows in a database",
    reason: "It deletes or rewrites every row that matches, and nobody has counted them.",
    irreversible: "Only a backup would bring the data back.",
  },
  administer_database: {
    score: 7,
    title: "Change a database's users or settings",
    reason: "It changes who can use the database, or cuts off those who do.",
  },
  unseen_sql: {
    score: 6,
    title: "Run SQL that cannot be read here",
    reason: "The statements come from somewhere else, so they could drop or overwrite anything.",
  },
  drop_data_store: {
    score: 8,
    title: "Drop or empty a data store",
    reason: "It removes a database, topic or queue with everything in it.",
    irreversible: "Only a backup would bring the data back.",
  },
  flush_data_store: {
    id: "drop_data_store",
    score: 8,
    title: "Empty a data store",
    reason: "The commands it is handed remove keys wholesale.",
    irreversible: "Only a backup would bring the data back.",
  },
  reset_database: {
    score: 7,
    title: "Reset an application's database",
    reason: "It drops tables or rolls migrations back in whichever database the project points at.",
    irreversible: "Only a backup would bring the data back.",
  },
  delete_records: {
    id: "reset_database",
    score: 7,
    title: "Delete an application's records",
    reason: "The code deletes records in whichever database the project points at.",
    irreversible: "Only a backup would bring the data back.",
  },
  delete_backups: {
    score: 8,
    title: "Delete backups or logs",
    reason: "They are what is left to recover from, or to find out what happened.",
    irreversible: "Deleted backups cannot be restored.",
    unless: "--dry-run -n",
  },
} satisfies RuleTable;
