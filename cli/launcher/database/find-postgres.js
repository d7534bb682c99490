// Plain JavaScript, because the test runner uses it to decide whether to install PostgreSQL.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";

export const OLDEST_POSTGRES = 14;

/** @typedef {{ uid: number, gid: number }} Account */
/** @typedef {{ bin: string, major: number }} Installation */

/**
 * @param {string} program
 * @param {string[]} args
 * @param {Account} [account]
 */
function outputOf(program, args, account) {
  const { status, stdout } = spawnSync(program, args, {
    ...account,
    cwd: "/",
    encoding: "utf8",
    timeout: 10_000,
  });
  return status === 0 ? stdout.trim() : "";
}

/**
 * PostgreSQL refuses to run as root, so root runs it as this account. Everyone else runs it as themselves.
 * @returns {Account | undefined}
 */
export function postgresAccount() {
  if (process.getuid?.() !== 0) return undefined;
  for (const name of ["postgres", "nobody"]) {
    const uid = Number(outputOf("id", ["-u", name]));
    if (uid > 0) return { uid, gid: Number(outputOf("id", ["-g", name])) };
  }
  return { uid: 65534, gid: 65534 };
}

/**
 * The bin folders of the versions installed under `parent`, newest first.
 * @param {string} parent
 * @param {RegExp} name
 */
function versionsUnder(parent, name) {
  if (!existsSync(parent)) return [];
  return readdirSync(parent)
    .filter((entry) => name.test(entry))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((entry) => join(parent, entry, "bin"));
}

function* likelyFolders() {
  yield* (process.env.PATH ?? "").split(delimiter);
  yield outputOf("pg_config", ["--bindir"]);
  yield* versionsUnder("/usr/lib/postgresql", /^\d+$/);
  yield* versionsUnder("/usr", /^pgsql-\d+$/);
  yield* versionsUnder("/usr/local", /^pgsql$/);
  for (const homebrew of ["/opt/homebrew", "/usr/local", "/home/linuxbrew/.linuxbrew"]) {
    yield* versionsUnder(join(homebrew, "opt"), /^postgresql(@\d+)?$/);
  }
  yield* versionsUnder("/Applications/Postgres.app/Contents/Versions", /^\d+$/);
  const condas = ["miniforge3", "miniconda3", "anaconda3", "micromamba"].map((name) => join(homedir(), name));
  for (const prefix of [process.env.CONDA_PREFIX, ...condas, "/opt/conda"]) {
    if (prefix) yield join(prefix, "bin");
  }
}

/**
 * The first PostgreSQL server that really runs, as `account` if one is given.
 * @param {{ account?: Account, major?: number }} [wanted] An existing cluster needs the `major` version that made it.
 * @returns {Installation | undefined}
 */
export function findPostgres({ account, major } = {}) {
  const chosen = process.env.COUNTERSIGN_POSTGRES_BIN;
  for (const folder of chosen ? [chosen] : likelyFolders()) {
    if (folder === "" || !existsSync(join(folder, "postgres"))) continue;
    const bin = dirname(realpathSync(join(folder, "postgres")));
    if (!existsSync(join(bin, "initdb"))) continue;
    const found = Number(
      /\(PostgreSQL\) (\d+)/.exec(outputOf(join(bin, "postgres"), ["--version"], account))?.[1],
    );
    if (major === undefined ? found >= OLDEST_POSTGRES : found === major) return { bin, major: found };
  }
  return undefined;
}
