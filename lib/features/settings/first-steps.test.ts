import { expect, it } from "vitest";
import type { Actor } from "@/lib/services/auth/actor";
import { db, transaction } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { decide, newActor, withGate } from "@/test/gate";
import { addEndpoint } from "../channels/endpoints";
import { proposeAction } from "../gate/propose";
import { revokeOwnToken } from "../tokens/revoke";
import { readFirstSteps } from "./first-steps";

withGate();

const stepsOf = async (actor: Actor) =>
  (await readFirstSteps(actor)).map(({ name, state }) => `${name} ${state}`).join(", ");

it("ticks each step by its evidence, and shows each role only what it can do", async () => {
  const [admin, approver] = [await newActor("admin"), await newActor("approver")];
  expect(await stepsOf(admin)).toBe("connect todo, approve todo, notify todo");
  expect(await stepsOf(approver)).toBe("notify todo");
  expect(await stepsOf(await newActor("auditor"))).toBe("");

  const agent = await newActor("agent");
  expect(await stepsOf(admin)).toBe("connect unproved, approve todo, notify todo");
  await decide(admin, (await proposeAction(agent, shell("rm -r one"))).id, "reject");
  expect(await stepsOf(admin)).toBe("connect done, approve todo, notify todo");
  await decide(admin, (await proposeAction(agent, shell("docker stop web"))).id, "approve");

  const browser = { channel: "push", personId: admin.id, identity: "one", label: "Browser", address: {} };
  await transaction((tx) => addEndpoint(tx, admin, browser));
  expect(await stepsOf(admin)).toBe("connect done, approve done, notify unproved");
  await db().endpoint.updateMany({ data: { sentAt: new Date() } });
  expect(await stepsOf(admin)).toBe("");
  expect(await stepsOf(approver)).toBe("notify todo");

  await revokeOwnToken(agent);
  expect(await stepsOf(admin)).toBe("connect todo, approve done, notify done");
});
