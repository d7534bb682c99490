// Runs PGlite on a thread of its own, so that nothing it does can keep the console from answering or stopping.
// Plain JavaScript, because a thread loads its file as it is.
import fs from "node:fs";
import { once } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";

/** @typedef {{ files: string, socket?: string }} Task Without a socket, it only creates the files. */
/** @typedef {{ ready: true } | { cause: string }} Report */

/** How PGlite unwinds after an ordinary SQL error. */
const SQL_ERROR_STATUS = 100;

const START_PARAMS = [
  ...PGlite.defaultStartParams.filter((param) => param !== "-F"),
  // PGlite's fdatasync does nothing, and its fallocate reserves no space.
  ...["fsync=on", "wal_sync_method=fsync", "file_extend_method=write_zeros"].flatMap((set) => ["-c", set]),
];

/** PGlite's files as they come ignore fsync. This adds it before PostgreSQL starts, so that recovery flushes too. */
class FlushingFiles extends NodeFS {
  /** @type {NodeFS["init"]} */
  init(db, options) {
    /** @param {any} module */
    const addFsync = ({ NODEFS }) => {
      NODEFS.stream_ops.fsync = (/** @type {{ nfd: number }} */ { nfd }) => {
        NODEFS.tryFSOperation(() => fs.fsyncSync(nfd));
        return 0;
      };
    };
    return super.init(db, { ...options, preRun: [...(options.preRun ?? []), addFsync] });
  }
}

const launcher = /** @type {import("node:worker_threads").MessagePort} */ (parentPort);
const { files, socket } = /** @type {Task} */ (workerData);
/** @type {string | undefined} */
let lastWords;

/**
 * Ends this thread at once, and not the process.
 * @param {any} error
 * @returns {never}
 */
function die(error) {
  // A file's error before PostgreSQL has started is only a number.
  const thrown =
    error?.errno === 51 ? "No space left on device" : (error?.message ?? `error ${error?.errno}`);
  launcher.postMessage({ cause: lastWords ?? thrown });
  process.exit(1);
}

/**
 * PGlite swallows the end of PostgreSQL, such as a panic on a full disk, and then calls it again for ever.
 * @param {PGlite} db
 */
function dieWithPostgres({ Module: postgres }) {
  for (const name of /** @type {const} */ (["_PostgresMainLoopOnce", "_PostgresMainLongJmp"])) {
    const run = postgres[name];
    postgres[name] = () => {
      try {
        run();
      } catch (/** @type {any} */ error) {
        if (error?.status === SQL_ERROR_STATUS) throw error;
        die(error);
      }
    };
  }
}

const db = await PGlite.create({
  fs: new FlushingFiles(files),
  startParams: START_PARAMS,
  onStderr(line) {
    lastWords = /^\d.*?\] (?:FATAL|PANIC): +(.*)/.exec(line)?.[1] ?? lastWords;
    return false;
  },
}).catch(die);

if (socket) {
  dieWithPostgres(db);
  fs.rmSync(socket, { force: true });
  // One connection is used; the spare places keep a reconnect from being refused.
  const server = new PGLiteSocketServer({ db, path: socket, maxConnections: 4 });
  await server.start().catch(die);
  launcher.postMessage({ ready: true });
  await once(launcher, "message");
  await server.stop();
}
await db.close();
process.exit(0);
