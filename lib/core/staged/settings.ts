import { settingAt, type Settings } from "../hermes/config";
import { isOn, wholeNumber } from "../hermes/posture/coerce";
import { isTruthy } from "../text/python";

export type MemoryFile = "MEMORY.md" | "USER.md";

/** The parts of config.yaml that decide what approving a record does. */
export interface WriteSettings {
  memoryLimits: Record<MemoryFile, number>;
  evicts: boolean;
  /** Eviction leaves at least this many entries. */
  evictionFloor: number;
  /** Hermes may rewrite an entry that its filter dislikes. */
  guardsMemory: boolean;
  externalFolders: string[];
}

export function writeSettings(settings: Settings): WriteSettings {
  const at = (path: string): unknown => settingAt(settings, path.split("."));
  const evicts = at("memory.auto_evict_on_full");
  return {
    memoryLimits: {
      "MEMORY.md": wholeNumber(at("memory.memory_char_limit"), 2200),
      "USER.md": wholeNumber(at("memory.user_char_limit"), 1375),
    },
    evicts: evicts === undefined || isTruthy(evicts),
    evictionFloor: Math.max(0, wholeNumber(at("memory.auto_evict_keep_min"), 1)),
    guardsMemory: isOn(at("memory.guard.enabled")),
    externalFolders: [at("skills.external_dirs")]
      .flat()
      .flatMap((entry) => (typeof entry === "string" && entry.trim() ? entry.trim() : [])),
  };
}
