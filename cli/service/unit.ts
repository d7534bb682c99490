import fs from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { Refusal } from "@/lib/core/refusal";
import { readIfPresent } from "@/lib/host/files";
import { isFile, realPathOf } from "@/lib/host/paths";
import { packageRoot } from "../package-root";
import { launchd } from "./launchd";
import { logFile } from "./log";
import { noManager, type ServiceManager, type Unit } from "./manager";
import { systemd } from "./systemd";

const MARK = "Written by `countersign service install`. Its data folder, in base64: ";
/** Node, the build and the search for PostgreSQL read these before the settings are. */
const PASSED_ON = ["NODE_EXTRA_CA_CERTS", "LD_LIBRARY_PATH", "CONDA_PREFIX", "LANG", "TZ"];

function pathFolders(): string[] {
  return [...new Set((process.env.PATH ?? "").split(delimiter).filter(isAbsolute))];
}

export function findManager(): ServiceManager {
  const has = (program: string): boolean => pathFolders().some((folder) => isFile(join(folder, program)));
  if (has("launchctl")) return launchd();
  if (has("systemctl")) return systemd();
  throw noManager("This machine has no service manager: neither systemctl nor launchctl is on PATH.");
}

/** The name on PATH outlasts an upgrade of Node, which the real path often does not. fnm's lasts for one shell. */
function lastingNode(): string {
  const links = pathFolders().map((folder) => join(folder, "node"));
  return (
    links.find((link) => !link.includes("multishells") && realPathOf(link) === process.execPath) ??
    process.execPath
  );
}

export function unitFor(data: string): Unit {
  const passedOn = PASSED_ON.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : []));
  const unit: Unit = {
    mark: MARK + Buffer.from(data).toString("base64"),
    command: [lastingNode(), join(packageRoot, "bin/countersign.js"), "service", "run", "--data", data],
    environment: { PATH: pathFolders().join(delimiter), ...Object.fromEntries(passedOn) },
    log: logFile(data),
  };
  const unfit = [...unit.command, ...Object.values(unit.environment)].find((text) => /\p{Cc}/u.test(text));
  if (unfit === undefined) return unit;
  throw new Refusal(
    "invalid",
    `A service cannot use ${JSON.stringify(unfit)}, which has a control character.`,
  );
}

export interface Installed {
  text: string;
  data: string;
}

/** Refuses a unit of the same name that someone else wrote. */
export function readInstalled({ unitFile }: ServiceManager): Installed | undefined {
  const text = readIfPresent(unitFile)?.toString();
  if (text === undefined) return undefined;
  const encoded = text.split(MARK)[1]?.split(/\s/)[0];
  if (encoded) return { text, data: Buffer.from(encoded, "base64").toString() };
  throw new Refusal(
    "conflict",
    `${unitFile} was not written by this command, so it is left alone. Stop that service and move the file away first.`,
  );
}

export function writeUnit({ unitFile }: ServiceManager, text: string): void {
  fs.mkdirSync(join(unitFile, ".."), { recursive: true });
  // launchd refuses a file that others may write.
  fs.writeFileSync(`${unitFile}.new`, text, { mode: 0o644, flush: true });
  fs.renameSync(`${unitFile}.new`, unitFile);
}
