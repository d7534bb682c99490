import { describe, expect, it } from "vitest";
import type { AgentActor } from "@/lib/services/auth/actor";
import { db, gateDb } from "@/lib/services/db/client";
import { Prisma } from "@/lib/services/db/generated/client";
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
  return { actor, action };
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
    const { actor, action } = await newCall({ ...given, reason: "cut \ud83d" });
    const times = await createAction(client(), action, { actor }, { holdSeconds: 300, dueSeconds: 60 });
    const row = await db().action.findUniqueOrThrow({ where: { id: action.id } });
    expect(row).toMatchObject({ ...given, reason: "cut \ufffd", createdAt: times!.createdAt });
    expect([+row.expiresAt! - +row.createdAt, +row.dueAt! - +row.createdAt]).toEqual([300_000, 60_000]);
    expect(await eventsOf(action.id)).toEqual(["proposed"]);
  });

  it.each(["its condition fails", "its key is taken"])(
    "writes neither row nor event if %s",
    async (cause) => {
      const { actor, action } = await newCall({ idempotencyKey: "once" });
      const isTaken = cause === "its key is taken";
      if (isTaken) await createAction(client(), { ...action, id: newId() }, { actor });
      const onlyIf = Prisma.sql`SELECT WHERE ${isTaken}::boolean`;
      expect(await createAction(client(), action, { actor }, { onlyIf })).toBeUndefined();
      expect([await db().action.count({ where: { id: action.id } }), await eventsOf(action.id)]).toEqual([
        0,
        [],
      ]);
    },
  );
});
