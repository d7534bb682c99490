import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { join } from "node:path";
import type { NewToken, TokenRole } from "@/lib/core/api/access";
import { startDatabase } from "./database";
import { Ledger } from "./evidence";
import type { Moment, Size } from "./plan";
import { type Host, type Replica, startHost, startReplica } from "./processes";
import { Workspace } from "./workspace";

const POLICY = `
deny: ["shred *"]
rate_limit: { changes_per_minute: 6000, calls_per_minute: 6000 }
`;

export interface Caller {
  name: string;
  token: string;
  tokenId: string;
}

export interface Agent extends Caller {
  host: Host;
}

/** A moment, with the processes that are busy with it. */
export interface Happening extends Moment {
  replica?: Replica;
  host?: Host;
}

export type Site = Awaited<ReturnType<typeof startSite>>;

/** Starts every process of a run in `folder`. `atStop` is given the way to stop each. */
export async function startSite(folder: string, size: Size, atStop: (step: () => unknown) => void) {
  const ledger = new Ledger();
  const workspace = new Workspace(join(folder, "workspace"));
  const database = await startDatabase(join(folder, "database"));
  atStop(database.stop);

  const options = { secret: randomBytes(32).toString("hex"), policy: POLICY };
  const replicas: Replica[] = [];
  for (const name of ["replica-1", "replica-2"]) {
    const replica = await startReplica(join(folder, name), database.socket, options, ledger);
    atStop(replica.stop);
    replicas.push(replica);
  }

  const enrol = async (role: TokenRole, name: string): Promise<Caller> => {
    const { id, token } = await replicas[0]!.operator().request<NewToken>("POST", "/tokens", { role, name });
    return { name, token, tokenId: id };
  };
  const several = (role: TokenRole, count: number) =>
    Promise.all(Array.from({ length: count }, (_, index) => enrol(role, `${role}-${index + 1}`)));
  const profiles = await several("agent", size.agents);
  const hosts: Host[] = [];
  const agents: Agent[] = [];
  for (const [index, { name, token }] of (await several("host", size.hosts)).entries()) {
    const own = profiles.filter((_, place) => place % size.hosts === index);
    const setting = { home: join(folder, name), workspace: workspace.path, token, agents: own };
    const host = await startHost(setting, replicas, ledger);
    atStop(host.stop);
    hosts.push(host);
    agents.push(...own.map((agent) => ({ ...agent, host })));
  }
  const [approvers, lead] = [await several("approver", size.approvers), await enrol("security", "lead")];
  for (const host of hosts) await host.connected();

  const stopping = new AbortController();
  atStop(() => stopping.abort());
  const moments = new EventEmitter<{ moment: [Happening] }>();
  return {
    ledger,
    workspace,
    database,
    replicas,
    hosts,
    agents,
    approvers,
    lead,
    moments,
    stop: stopping.signal,
  };
}
