import { describe, expect, it } from "vitest";
import type { AgentActor } from "@/lib/services/auth/actor";
import { db, gateDb } from "@/lib/services/db/client";
import { newId } from "@/lib/services/db/ids";
import { currentPolicy } from "@/lib/services/policies";
import { eventsOf, newActor, withGate } from "@/test/gate";
import { createAction, type NewAction } from "./create";

withGate();

async function newCall(more: Partial<NewAction> = {}) {
  const actor = (await newActor("agent")) as AgentActor;
  const action: NewAction = {
    id: newId(),
    kind: "tool_call",
    state: "held",
    verdict: "hold",
    rule: "high_score",
    score: 7,
    headline: "Delete build",
    tool: "terminal",
    agentId: actor.id,
    policyVersion: (await currentPolicy()).version,
    digest: "digest",
    shownLength: 0,
    ...more,
  };
  return { actor, action, onlyIf: { tokenId: actor.tokenId, frozen: false } };
}

describe.each([
  ["the driver", () => gateDb],
  ["Prisma", db],
])("through %s", (_name, client) => {
  it("stores text and bytes as they are, with the timers and the event", async () => {
    const given = {
      headline: '\\x00 "é" 😀',
      subjects: ["{a,b}", "NULL", '"\\'],
      sealedArgs: new Uint8Array([0, 92, 255]),
    };
    const { actor, action, onlyIf } = await newCall({ ...given, reason: "cut \ud83d" });
    const times = await createAction(
      client(),
      action,
      { actor },
      { holdSeconds: 300, dueSeconds: 60, onlyIf },
    );
    const row = await db().action.findUniqueOrThrow({ where: { id: action.id } });
    expect(row).toMatchObject({ ...given, reason: "cut \ufffd", createdAt: times!.createdAt });
    expect([+row.expiresAt! - +row.createdAt, +row.dueAt! - +row.createdAt]).toEqual([300_000, 60_000]);
    expect(await eventsOf(action.id)).toEqual(["proposed"]);
  });

  it.each(["policy", "freeze", "token", "key"])(
    "writes neither row nor event after a change of the %s",
    async (changed) => {
      const { actor, action, onlyIf } = await newCall({ idempotencyKey: "once" });
      const now = new Date();
      if (changed === "policy") action.policyVersion--;
      if (changed === "freeze") await db().agent.update({ where: { id: actor.id }, data: { frozenAt: now } });
      if (changed === "token")
        await db().token.update({ where: { id: actor.tokenId }, data: { revokedAt: now } });
      if (changed === "key") await createAction(client(), { ...action, id: newId() }, { actor });
      expect(await createAction(client(), action, { actor }, { onlyIf })).toBeUndefined();
      expect([await db().action.count({ where: { id: action.id } }), await eventsOf(action.id)]).toEqual([
        0,
        [],
      ]);
    },
  );
});
