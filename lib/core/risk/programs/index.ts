import { byName } from "../../shell/data";
import { type Grammar, NO_VALUES } from "../../shell/options";
import { DATABASES } from "./data/databases";
import { SECRETS } from "./data/secrets";
import { STORES } from "./data/stores";
import { FORGES } from "./development/forges";
import { FRAMEWORKS } from "./development/frameworks";
import { GIT } from "./development/git";
import { INTERPRETERS } from "./development/interpreters";
import { LOCAL_TOOLS } from "./development/local-tools";
import { PACKAGES } from "./development/packages";
import { TASKS } from "./development/tasks";
import { ARCHIVES } from "./files/archives";
import { DISKS } from "./files/disks";
import { FILES } from "./files/files";
import { PERMISSIONS } from "./files/permissions";
import { READERS } from "./files/readers";
import { AGENTS } from "./machine/agents";
import { MACOS } from "./machine/macos";
import { PROCESSES } from "./machine/processes";
import { SERVICES } from "./machine/services";
import { SHELL } from "./machine/shell";
import { SYSTEM } from "./machine/system";
import { TERMINALS } from "./machine/terminals";
import { ASSISTANT } from "./network/assistant";
import { CONNECTIONS } from "./network/connections";
import { HTTP } from "./network/http";
import { CLOUD } from "./platforms/cloud";
import { CLUSTERS } from "./platforms/clusters";
import { COMPUTE } from "./platforms/compute";
import { CONTAINERS } from "./platforms/containers";
import { HOSTING } from "./platforms/hosting";
import { INFRASTRUCTURE } from "./platforms/infrastructure";
import type { Program, Programs } from "./program";
import { POWERSHELL } from "./windows/powershell";
import { WINDOWS } from "./windows/programs";

export const ALL_PROGRAMS: Programs[] = [
  AGENTS,
  ARCHIVES,
  ASSISTANT,
  COMPUTE,
  LOCAL_TOOLS,
  CLOUD,
  CLUSTERS,
  CONNECTIONS,
  CONTAINERS,
  DATABASES,
  DISKS,
  FILES,
  FORGES,
  FRAMEWORKS,
  GIT,
  HOSTING,
  HTTP,
  INFRASTRUCTURE,
  INTERPRETERS,
  MACOS,
  PACKAGES,
  PERMISSIONS,
  PROCESSES,
  READERS,
  SECRETS,
  SERVICES,
  SHELL,
  STORES,
  SYSTEM,
  TASKS,
  TERMINALS,
  POWERSHELL,
  WINDOWS,
];

const RECORDS = byName(Object.assign({}, ...ALL_PROGRAMS) as Programs);

/** Stands for the record of a program that has none. */
export const UNFAMILIAR: Program = { verbs: "and name" };

export const recordOf = (program: string): Program => RECORDS.get(program) ?? UNFAMILIAR;

export const grammarOf = (program: string): Grammar => recordOf(program).options ?? NO_VALUES;
