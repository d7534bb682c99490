import { beforeEach, expect, it } from "vitest";
import { db } from "@/lib/services/db/client";
import { age, decide, heldAction, stateOf, withGate } from "@/test/gate";
import { readReceipt } from "../history/receipt";
import { claimAction } from "./claim";
import { readAction } from "./read";
import { sweep } from "./sweep";

withGate();

beforeEach(async () => {
  await sweep();
  await db().$executeRaw`UPDATE "Heartbeat" SET "upSince" = now() - interval '1 hour', "beatAt" = now()`;
});

async function agentThatPolledAndWentSilent(seconds: number) {
  const held = await heldAction();
  await readAction(held.agent, held.id, { seconds: 0.01 });
  await age(held.id, seconds);
  return held;
}

it("runs out each timer with nobody looking", async () => {
  const [unanswered, unclaimed, unreported, fresh] = [
    await heldAction(),
    await heldAction(),
    await heldAction(),
    await heldAction(),
  ];
  await decide(unclaimed.person, unclaimed.id, "approve");
  await decide(unreported.person, unreported.id, "approve");
  await claimAction(unreported.agent, unreported.id, unreported.call);
  await Promise.all([
    age(unanswered.id, 300),
    age(unclaimed.id, 60),
    age(unreported.id, 3600),
    age(fresh.id, 200),
  ]);
  await Promise.all([sweep(), sweep()]);
  expect(await Promise.all([unanswered, unclaimed, unreported, fresh].map(({ id }) => stateOf(id)))).toEqual([
    "expired",
    "expired",
    "unknown",
    "held",
  ]);
});

it("lost-on-restart: a request whose agent has gone is cancelled, and offers no nonce", async () => {
  const [gone, pausing] = [await agentThatPolledAndWentSilent(61), await agentThatPolledAndWentSilent(30)];
  await sweep();
  const { card } = await readReceipt(gone.person, gone.id);
  expect(card).toMatchObject({ state: "cancelled", reason: "The agent stopped waiting, so nothing ran." });
  expect(card.nonce).toBeUndefined();
  expect(await stateOf(pausing.id)).toBe("held");
});

it("does not hold the console's own downtime against the agent", async () => {
  const { id } = await agentThatPolledAndWentSilent(120);
  await db().$executeRaw`UPDATE "Heartbeat" SET "beatAt" = now() - interval '2 minutes'`;
  await sweep();
  expect(await stateOf(id)).toBe("held");
});
