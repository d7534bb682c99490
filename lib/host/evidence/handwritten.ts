// Tells a script that the session put among a project's installed programs from what an installer put there.
import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname } from "node:path";
import { entryAt, orUndefined, readRegularFile } from "../files";
import { readScript } from "./file";

const LARGEST_RECORD = 4 * 1024 * 1024;
/** How the shims of pnpm and its kin begin, and how they end. */
const NODE_SHIM = /^#!\/bin\/sh\n(?:#.*\n)*basedir=\$\(dirname [^]*"\$@"\n(?:\s*exit \$\?\n)?fi\s*$/;
/** Each line of a Python entry point, which only imports a function and calls it. */
const ENTRY_POINT_LINE =
  /^\s*(?:#.*|'{3}exec' \S+ "\$0" "\$@"|' '{3}|import \w+|from [\w.]+ import \w+|if __name__ == .__main__.:|(?:el)?if sys\.argv\[0\]\.endswith\([^()]*\):|sys\.argv\[0\] = .*|sys\.exit\([\w.]+\(\)\)|)$/;

/** Python's installers list each file that they write, with its digest. */
function isRecorded(environment: string, bytes: Buffer): boolean {
  const digest = `,sha256=${createHash("sha256").update(bytes).digest("base64url")}`;
  const within = (folder: string, name: RegExp): string[] =>
    (orUndefined(() => fs.readdirSync(folder)) ?? []).flatMap((each) =>
      name.test(each) ? `${folder}/${each}` : [],
    );
  return within(`${environment}/lib`, /^py/)
    .flatMap((python) => within(`${python}/site-packages`, /\.dist-info$/))
    .some((info) => orUndefined(() => readRegularFile(`${info}/RECORD`, LARGEST_RECORD))?.includes(digest));
}

export function isHandwritten(path: string, since: number): boolean {
  const stats = entryAt(path);
  if (!stats?.isFile() || stats.ctimeMs < since) return false;
  const environment = dirname(dirname(path));
  if (stats.ctimeMs <= (entryAt(`${environment}/conda-meta`)?.ctimeMs ?? 0)) return false;
  const file = readScript(path);
  if (typeof file === "string") return false;
  if ("failed" in file) return true;
  const isStub =
    NODE_SHIM.test(file.text) || file.text.split("\n").every((line) => ENTRY_POINT_LINE.test(line));
  return !isStub && !isRecorded(environment, file.bytes);
}
