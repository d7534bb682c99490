import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

function findRoot(folder: string): string {
  if (existsSync(join(folder, "bin/countersign.js"))) return folder;
  if (dirname(folder) === folder)
    throw new Error("This copy of Countersign is incomplete. Install it again.");
  return findRoot(dirname(folder));
}

/** The checkout or installed package. Searched for, since this code runs from cli/ and from dist/cli/. */
export const packageRoot = findRoot(dirname(fileURLToPath(import.meta.url)));

/** An installed package has no build scripts. */
export const isCheckout = existsSync(join(packageRoot, "scripts/build.js"));
