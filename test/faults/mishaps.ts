// The faults of a round: outages that wait for their moment, and traps on the replicas' and companions' connections.
import { hash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { makeCall } from "./agent";
import type { Dice } from "./dice";
import type { Fault, Outage } from "./evidence";
import { type Moment, type OutagePlan, planCall } from "./plan";
import type { Proxy, Trap } from "./proxy";
import { send } from "./send";
import type { Happening, Site } from "./site";

const WRITES = [
  "proposed",
  "approved",
  "approved",
  "claimed",
  "claimed",
  "settled",
  "undo_started",
  "undone",
];
/** After its first use on a connection, a statement goes by the name that lib/services/db/client.ts gives it. */
const COMMIT = new RegExp(`COMMIT|${hash("sha1", "COMMIT")}`);
/** PostgreSQL's ReadyForQuery outside a transaction, which follows a commit. */
const COMMITTED = new RegExp(`Z${String.fromCharCode(0, 0, 0, 5)}I$`);
/** Only the answer to a restore lists what is tracked. */
const RESTORED = '"tracked":';
/** Of a checkpoint that is being stored. */
const SIGNATURE = "\n\n— ";
/** The argument of `record_event`, which every change of state sends. */
const recordOf = (write: string) => `"type":"action.${write}","actionId"`;

/** Two calls are made wholly within it, besides those that it meets on their way. */
async function freeze(site: Site, dice: Dice, name: string): Promise<void> {
  await send(site, site.lead, { step: "freeze", path: "/freeze", body: {} });
  const from = site.ledger.tick();
  for (const kind of ["write", "delete"] as const)
    await makeCall(site, dice.pick(kind, site.agents), { ...planCall(dice, `${name}-${kind}`), kind });
  site.ledger.freezes.push({ from, to: site.ledger.tick() });
  await send(site, site.lead, { step: "lift", method: "DELETE", path: "/freeze" });
}

async function cause(site: Site, kind: Outage, happening: Happening, dice: Dice, name: string) {
  const { replica, host, step, phase } = happening;
  if (kind === "database connections cut" && replica!.back.cutAll() === 0) return;
  site.ledger.landed(kind, `${step} ${phase}`);
  if (kind === "replica killed") await replica!.kill();
  if (kind === "companion killed") await host!.kill();
  if (kind === "database killed") await site.database.kill();
  if (kind === "database restarted") await site.database.restart();
  if (kind === "freeze") await freeze(site, dice, `${name}-frozen`);
}

/** No caller sees such a moment, so the connections are watched for it. */
function watchForUnconfirmed({ replicas, hosts, moments }: Site, { step, phase }: Moment): (() => void)[] {
  const sprung = (busy: Partial<Happening>) => () => moments.emit("moment", { step, phase, ...busy });
  return step === "restore"
    ? hosts.map((host) => host.balancer.set({ bait: RESTORED, cut: "before", sprung: sprung({ host }) }))
    : replicas.map((replica) =>
        replica.back.set({ bait: recordOf(step), cut: COMMITTED, sprung: sprung({ replica }) }),
      );
}

/** Resolves when the outage is over, or with the round's `work` if its moment never came. */
export async function injectOutage(
  site: Site,
  plan: OutagePlan,
  work: Promise<unknown>,
  dice: Dice,
  name: string,
) {
  let skip = plan.skip;
  let listen!: (happening: Happening) => void;
  const moment = new Promise<Happening>((resolve) => {
    listen = (happening) => {
      if (happening.step === plan.step && happening.phase === plan.phase && skip-- === 0) resolve(happening);
    };
  });
  site.moments.on("moment", listen);
  const watches = plan.phase === "unconfirmed" ? watchForUnconfirmed(site, plan) : [];
  const happening = await Promise.race([moment, work.then(() => undefined)]);
  site.moments.off("moment", listen);
  for (const disarm of watches) disarm();
  if (!happening) return;
  if (plan.delayMs > 0) await sleep(plan.delayMs);
  await cause(site, plan.kind, happening, dice, name);
}

/** Returns the way to take away those that have not sprung. */
export function setTraps({ replicas, hosts, ledger }: Site, dice: Dice): () => void {
  const set = (kind: Fault, where: string, proxy: Proxy, trap: Omit<Trap, "sprung">) =>
    proxy.set({ ...trap, sprung: () => ledger.landed(kind, where) });
  const backOf = (kind: Fault) => dice.pick(`${kind} at`, replicas).back;
  const atWrite = (kind: Fault, write: string, proxy: Proxy, trap: Pick<Trap, "cut" | "until">) =>
    set(kind, write, proxy, { ...trap, bait: recordOf(write) });
  const atAnyWrite = (kind: Fault, cut: Trap["cut"]) =>
    atWrite(kind, dice.pick(kind, WRITES), backOf(kind), { cut });
  const traps = [
    // An answer that does not wait for its commit shows only here, so each round loses both of these.
    ...["approved", "claimed"].map((write) =>
      atWrite("commit lost", write, backOf("commit lost"), { cut: "before", until: COMMIT }),
    ),
    atAnyWrite("transaction cut", "before"),
    atAnyWrite("commit unconfirmed", COMMITTED),
    set("seal cut", "checkpoint", backOf("seal cut"), {
      bait: SIGNATURE,
      cut: dice.pick("seal's cut", ["before", COMMITTED]),
    }),
    set("companion's answer lost", "restore", dice.pick("host", hosts).balancer, {
      bait: RESTORED,
      cut: dice.pick("companion's cut", ["before", /^HTTP/]),
    }),
  ];
  return () => traps.forEach((disarm) => disarm());
}
