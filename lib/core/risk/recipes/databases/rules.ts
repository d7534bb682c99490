import type { Signal } from "../../commands/rule";

// It takes an environment file to raise these, so their examples are in lib/host/evidence.
const NO_EXAMPLES = { match: [], ignore: [] };

export const REMOTE_MIGRATION: Signal = {
  id: "migrate_remote_database",
  score: 7,
  title: "Change a remote database",
  reason: "It changes the tables or rows of a database that others may be using.",
  irreversible: "Only a backup would bring the data back.",
  ...NO_EXAMPLES,
};

export const TESTS_EMPTY_REMOTE: Signal = {
  id: "reset_database",
  score: 8,
  title: "Run tests that empty a remote database",
  reason: "Their set-up drops or empties the tables of the database that the project points at.",
  irreversible: "Only a backup would bring the data back.",
  ...NO_EXAMPLES,
};

export const SCRATCH_RESET: Signal = {
  id: "reset_local_database",
  score: 3,
  title: "Reset a local development database",
  reason: "The project points at a database on this machine that is named for development or tests.",
  irreversible: "Only a backup would bring the data back.",
  ...NO_EXAMPLES,
};
