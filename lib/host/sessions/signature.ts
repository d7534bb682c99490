import { createHash } from "node:crypto";
import fs from "node:fs";
import { setImmediate as giveWay } from "node:timers/promises";
import { codeOf } from "@/lib/core/errors";
import { stampOf } from "../companion/stamp";
import { realPathOf } from "../paths";
import { historyOfProfile, isDatabase } from "./find";

const FILES_AT_A_TIME = 200;

function stampAt(path: string): string {
  try {
    return stampOf(fs.statSync(path, { throwIfNoEntry: false }));
  } catch (error) {
    return String(codeOf(error));
  }
}

/** SQLite keeps its log and journal beside the real file, not beside a link to it. */
function partsOf(database: string): string[] {
  const real = realPathOf(database) ?? database;
  return [real, `${real}-wal`, `${real}-journal`];
}

/** Differs once any of a profile's history has been written to, and is empty if it has none. It opens no file. */
export async function historySignature(profile: string): Promise<string> {
  const hash = createHash("sha256");
  let seen = 0;
  const note = (path: string, state: string): void => {
    hash.update(`${path}\0${state}\0`);
    seen++;
  };
  for (const path of historyOfProfile(profile, note)) {
    note(path, (isDatabase(path) ? partsOf(path) : [path]).map(stampAt).join());
    if (seen % FILES_AT_A_TIME === 0) await giveWay();
  }
  return seen > 0 ? hash.digest("hex") : "";
}
