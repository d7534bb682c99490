import { rmSync } from "node:fs";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { PGLiteSocketServer } from "@electric-sql/pglite-socket";
import { Refusal } from "@/lib/core/refusal";
import { causeOf } from "../../terminal";
import { ensurePrivateFolder } from "../private-folder";
import { ENGINE_FOLDERS, type RunningDatabase, SOCKET_NAME, socketUrl } from "./running-database";
import { openSocketFolder } from "../socket-folder.js";

/** Runs PGlite in this process. The caller holds the data folder's lock, as PGlite takes none. */
export async function startPglite(data: string): Promise<RunningDatabase> {
  const folder = join(data, ENGINE_FOLDERS.pglite);
  await ensurePrivateFolder(folder, async (staged) => (await PGlite.create(join(staged, "data"))).close());
  const db = await PGlite.create(join(folder, "data")).catch((error: unknown) => {
    throw new Refusal(
      "unavailable",
      `PGlite cannot open ${folder} (${causeOf(error)}). Restore it from a backup, or choose another folder with --data.`,
    );
  });

  // The server has no authentication, so it listens only inside this 0700 folder.
  const sockets = openSocketFolder(folder);
  const path = join(sockets.path, SOCKET_NAME);
  rmSync(path, { force: true });
  // One connection is used; the spare places keep a reconnect from being refused.
  const server = new PGLiteSocketServer({ db, path, maxConnections: 4 });
  await server.start();

  return {
    storage: "pglite",
    url: socketUrl(sockets.path),
    description: `PGlite (trial storage) in ${data}`,
    async stop() {
      await server.stop();
      await db.close();
      sockets.close();
    },
  };
}
