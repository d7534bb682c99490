// What this replica has learnt, from writes that failed, about a database that cannot store anything.
import { Refusal } from "@/lib/core/refusal";
import { log } from "../log";
import { singleton } from "../singleton";

const FAULTS = {
  disk_full: { cause: "The disk of the console's database is full", until: "there is room on it" },
  read_only: { cause: "The console's database is read-only", until: "it can be written to" },
  disk_error: { cause: "The disk of the console's database is failing", until: "it is repaired" },
};

export type StorageFault = keyof typeof FAULTS;

function state(): { fault?: StorageFault } {
  return singleton("storageFault", () => ({}));
}

/** By SQLSTATE where there is one. Other messages can quote an agent's text, so only a file's error is read. */
export function faultOf({ code, message }: { code?: string; message: string }): StorageFault | undefined {
  const systemError = /^could not .* (?:file|directory) ".*": (.*)$/.exec(message)?.[1];
  if (code === "53100" || systemError === "Disk quota exceeded") return "disk_full";
  if (code === "25006" || systemError === "Read-only file system") return "read_only";
  return code === "58030" ? "disk_error" : undefined;
}

export function storageFault(): StorageFault | undefined {
  return state().fault;
}

/** Undefined says that the database stores again. Logs each change once. */
export function setStorageFault(fault: StorageFault | undefined): void {
  if (state().fault === fault) return;
  state().fault = fault;
  if (fault) log().error({ storage: fault }, FAULTS[fault].cause);
  else log().info("The database can be written to again");
}

/** What to tell a caller while the database cannot store. */
export function storageRefusal(): Refusal | undefined {
  const fault = storageFault();
  if (!fault) return undefined;
  const { cause, until } = FAULTS[fault];
  return new Refusal("unavailable", `${cause}. What cannot be recorded is refused until ${until}.`, {
    storage: fault,
  });
}
