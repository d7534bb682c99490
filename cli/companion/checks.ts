// What `doctor` says of the companion, for every kind of agent.
import fs from "node:fs";
import { join } from "node:path";
import type { Check } from "@/lib/core/hermes/probe-result";
import { countOf, groupDigits } from "@/lib/core/text/words";
import { type CompanionFolder, setAsideFolder } from "@/lib/host/companion/folder";
import { ADAPTER_LINK } from "@/lib/host/companion/names";
import { readProjects } from "@/lib/host/companion/projects";
import { keyOf } from "@/lib/host/companion/registry";
import { readWorkspaces } from "@/lib/host/companion/state";
import { entryAt, orUndefined } from "@/lib/host/files";
import { isFolder } from "@/lib/host/paths";
import { installedBuild } from "./build";
import { askCompanion, ensureRunning, whyNotRunning } from "./control";
import type { Status } from "./protocol";
import { homeIn, type Membership } from "./setup";

const LISTED_PROJECTS = 5;

const ok = (text: string): Check => ({ level: "ok", text });
const warning = (text: string): Check => ({ level: "warning", text });

/** The companion may be pruning meanwhile. */
function bytesIn(path: string): number {
  const stats = orUndefined(() => entryAt(path));
  if (!stats?.isDirectory()) return (stats?.blocks ?? 0) * 512;
  return (orUndefined(() => fs.readdirSync(path)) ?? []).reduce(
    (sum, name) => sum + bytesIn(join(path, name)),
    0,
  );
}

const inMiB = (bytes: number): string => groupDigits(Math.round(bytes / 2 ** 20));

function storeCheck(folder: CompanionFolder, { budgetMiB }: Status): Check {
  const setAside = bytesIn(setAsideFolder(folder));
  const used = bytesIn(folder.path);
  const besides =
    setAside > 2 ** 20
      ? ` Of that, undos set aside ${inMiB(setAside)} MiB in ${setAsideFolder(folder)}.`
      : "";
  return ok(`Its store in ${folder.path} takes ${inMiB(used)} of ${groupDigits(budgetMiB)} MiB.${besides}`);
}

function coverageChecks(member: Membership, given: string[]): Check[] {
  const home = homeIn(member);
  const projects = home ? readProjects(home).filter(isFolder) : [];
  const more =
    projects.length > LISTED_PROJECTS ? ` and ${countOf(projects.length - LISTED_PROJECTS, "other")}` : "";
  const soFar = projects.length > 0 ? `, so far ${projects.slice(0, LISTED_PROJECTS).join(", ")}${more}` : "";
  return [
    ok(`Undo covers the project that each call runs in${soFar}.`),
    ...[...new Set([...(home ? readWorkspaces(home) : []), ...given])].map((folder) =>
      isFolder(folder)
        ? ok(`Changes in ${folder} can be undone.`)
        : warning(`The workspace ${folder} is no longer a folder.`),
    ),
  ];
}

/** It starts the companion if none runs, as the agent's next call would. */
export async function companionChecks(member: Membership): Promise<Check[]> {
  const { folder, agent, adapter } = member;
  const key = keyOf(agent);
  const reconnect = `Run \`countersign connect ${agent.kind}\`.`;
  const ownIn = (status?: Status): Status["agents"][number] | undefined =>
    status?.agents.find((each) => each.key === key);
  const isLinked = fs.existsSync(join(adapter, ADAPTER_LINK)) && isFolder(folder.path);
  let status = await askCompanion(folder, { op: "status" });
  if (isLinked && ownIn(status)?.state !== "connected") status = await ensureRunning(folder, key);
  const own = ownIn(status);
  if (isLinked && !status)
    return [
      warning(
        `The companion is not running and cannot be started, so nothing can be undone. ${whyNotRunning(folder)} ${reconnect}`,
      ),
    ];
  if (!status || !own)
    return [warning(`The companion is not set up for this agent, so nothing can be undone. ${reconnect}`)];
  const remedy = status.isBackground ? reconnect : "Restart `countersign host`.";
  return [
    own.state === "connected"
      ? ok(`The companion is running, as process ${status.pid}.`)
      : warning(`The companion is running, but is not connected. ${own.trouble}`),
    ...(status.build === installedBuild()
      ? []
      : [warning(`It is from another copy or version of Countersign. ${remedy}`)]),
    ...coverageChecks(member, own.workspaces),
    storeCheck(folder, status),
  ];
}
