import { expect, it } from "vitest";
import { move, withAction } from "@/lib/actions/transition";
import { SYSTEM } from "@/lib/services/auth/actor";
import { observers } from "@/lib/services/telemetry/observers";
import { heldAction, stateOf, withGate } from "@/test/gate";

withGate();

it("tells observers only of what commits, and outlives one that throws", async () => {
  const told: string[] = [];
  const broken = () => {
    throw new Error("A broken observer");
  };
  observers().push({ moved: broken }, { moved: ({ via }) => told.push(via) });
  const { id } = await heldAction();

  const rolledBack = withAction(id, async (locked) => {
    await move(locked, "approved", { actor: SYSTEM });
    throw new Error("Rolled back");
  });
  await expect(rolledBack).rejects.toThrow("Rolled back");
  await withAction(id, (locked) => move(locked, "cancelled", { actor: SYSTEM }));

  expect([told, await stateOf(id)]).toEqual([["cancelled"], "cancelled"]);
});
