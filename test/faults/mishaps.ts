// The faults of a round: outages that wait for their moment, and traps on the replicas' and companions' connections.
import { setTimeout as sleep } from "node:timers/promises";
import { makeCall } from "./agent";
import type { Dice } from "./dice";
import type { Fault, Outage } from "./evidence";
import { type OutagePlan, planCall } from "./plan";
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
/** PostgreSQL's ReadyForQuery outside a transaction, which follows a commit. */
const COMMITTED = new RegExp(`Z${String.fromCharCode(0, 0, 0, 5)}I$`);

/** Two calls are made wholly within it, besides those that it meets on their way. */
async function freeze(site: Site, dice: Dice, name: string): Promise<void> {
  await send(site, site.lead, { step: "freeze", path: "/freeze", body: {} });
  const from = site.ledger.tick();
  for (const kind of ["write", "delete"] as const)
    await makeCall(site, dice.pick(kind, site.agents), { ...planCall(dice, `${name}-${kind}`), kind });
  site.ledger.freezes.push({ from, to: site.ledger.tick() });
  await send(site, site.lead, { step: "lift", method: "DELETE", path: "/freeze" });
}

async function cause(site: Site, kind: Outage, { replica, host }: Happening, dice: Dice, name: string) {
  if (kind === "database connections cut" && replica.back.cutAll() === 0) return;
  site.ledger.landed(kind);
  if (kind === "replica killed") await replica.kill();
  if (kind === "companion killed") await host!.kill();
  if (kind === "database killed") await site.database.kill();
  if (kind === "database restarted") await site.database.restart();
  if (kind === "freeze") await freeze(site, dice, `${name}-frozen`);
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
  const happening = await Promise.race([moment, work.then(() => undefined)]);
  site.moments.off("moment", listen);
  if (!happening) return;
  if (plan.delayMs > 0) await sleep(plan.delayMs);
  await cause(site, plan.kind, happening, dice, name);
}

/** Returns the way to take away those that have not sprung. */
export function setTraps({ replicas, hosts, ledger }: Site, dice: Dice): () => void {
  const set = (kind: Fault, proxy: Proxy, trap: Omit<Trap, "sprung">) =>
    proxy.set({ ...trap, sprung: () => ledger.landed(kind) });
  const inDatabase = (kind: Fault, cut: Trap["cut"]) =>
    set(kind, dice.pick(`${kind} at`, replicas).back, {
      // The argument of `record_event`, which every change of state sends.
      bait: `"type":"action.${dice.pick(kind, WRITES)}","actionId"`,
      cut,
    });
  const traps = [
    inDatabase("transaction cut", "before"),
    inDatabase("commit unconfirmed", COMMITTED),
    set("companion's answer lost", dice.pick("host", hosts).balancer, {
      // Only the answer to a restore lists what is tracked.
      bait: '"tracked":',
      cut: dice.pick("companion's cut", ["before", /^HTTP/]),
    }),
  ];
  return () => traps.forEach((disarm) => disarm());
}
