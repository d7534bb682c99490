import { posix } from "node:path";
import {
  type Address,
  addressAmong,
  DATABASE_VARIABLES,
  isLocal,
  MODE_VARIABLES,
  TEST_DATABASE_VARIABLES,
} from "../../evidence/database";
import { type Arg, ENV_FILE, isKnown } from "../../shell/data";
import type { Site } from "../../shell/step";
import type { Inspector } from "../commands/call";
import { isResolved } from "../paths";
import { isWithin } from "../paths/glob";

/** The database that a project's code would connect to. */
export type Database = { is: "unknown" } | ({ is: "local" | "remote" } & Address);

export interface DatabaseUse {
  /** The environment that the program was told to use, such as `production`. */
  mode?: string;
  /** It reads `TEST_DATABASE_URL` or its like. */
  usesTestVariable?: boolean;
}

const UNKNOWN_DATABASE: Database = { is: "unknown" };
export const LIVE_NAME = /(?<![a-z])(?:prod|production|staging|live)(?![a-z])/i;

export const databaseAt = (address: Address | undefined): Database =>
  address ? { is: isLocal(address) ? "local" : "remote", ...address } : UNKNOWN_DATABASE;

/** Tools disagree about which of several files wins, so a remote one does. */
function namedIn(files: string[], { ledger }: Inspector, { usesTestVariable }: DatabaseUse): Database {
  const found = files.filter(isResolved).flatMap((file) => {
    const answer = ledger.place.evidence?.ask("database", file);
    if (!answer || "failed" in answer) return [];
    return (usesTestVariable ? answer.known.test : undefined) ?? answer.known.main ?? [];
  });
  return databaseAt(found.find((address) => !isLocal(address)) ?? found[0]);
}

/** By the command's own variables, or else by the nearest environment file. */
export function databaseOf(inspector: Inspector, site: Site, use: DatabaseUse = {}): Database {
  inspector.usesEnvironment();
  const { scope } = inspector.machine;
  const variable = (name: string): string | undefined => scope.text(name);
  const names = [...(use.usesTestVariable ? TEST_DATABASE_VARIABLES : []), ...DATABASE_VARIABLES];
  const given: Partial<Arg> | undefined = scope.get(names.find(variable) ?? "")?.[0];
  if (given?.keptIn) return namedIn([given.keptIn], inspector, use);
  if (given) {
    const address = addressAmong(names, variable);
    // As in `DATABASE_URL=$PRODUCTION_URL`.
    const source = /^\$\{?(\w+)\}?$/.exec(given.text ?? "")?.[1] ?? "";
    return databaseAt(
      address ?? (LIVE_NAME.test(source) ? { host: `$${source}`, isScratch: false } : undefined),
    );
  }
  const loaded = namedIn(scope.get(ENV_FILE)?.map(({ value }) => value) ?? [], inspector, use);
  if (loaded.is !== "unknown" || site.frame.remote) return loaded;

  const mode = use.mode ?? MODE_VARIABLES.map(variable).find((each) => each && isKnown(each));
  const choices = [
    ...(mode ? [[`.env.${mode}`, `.env.${mode}.local`]] : []),
    [".env", ".env.local", "prisma/.env"],
  ];
  for (let folder = site.cwd; ; folder = posix.dirname(folder)) {
    for (const files of choices) {
      const paths = files.map((file) => `${folder}/${file}`);
      const database = namedIn(paths, inspector, use);
      if (database.is === "unknown") continue;
      return LIVE_NAME.test(mode ?? "") ? { ...database, isScratch: false } : database;
    }
    if (folder === "/" || !isWithin(posix.dirname(folder), inspector.ledger.layout.workspace))
      return UNKNOWN_DATABASE;
  }
}
