import { describe, expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { decide, eventsOf, heldAction, newActor, nonceOf, outcomeOf, stateOf, withGate } from "@/test/gate";
import { decideAction } from "../gate/decide";
import { freeze, liftFreeze } from "../gate/freeze";
import { proposeAction } from "../gate/propose";
import { listEvents } from "../history/events";
import { createToken } from "./create";
import { revokeOwnToken, revokeToken } from "./revoke";

withGate();

describe("revoking an agent's token", () => {
  it("cancels its holds and unclaimed approvals once it has no other, and nobody else's", async () => {
    const [{ agent, person, id }, others] = [await heldAction(), await heldAction()];
    const spare = await newActor("agent", agent.name);
    const approved = await proposeAction(agent, shell("rm -r dist"));
    await decide(person, approved.id, "approve");
    const nonce = await nonceOf(person, id);
    const states = () => Promise.all([id, approved.id, others.id].map(stateOf));

    await revokeToken(OPERATOR, agent.tokenId);
    expect(await states()).toEqual(["held", "approved", "held"]);
    await revokeOwnToken(spare);
    expect(await states()).toEqual(["cancelled", "cancelled", "held"]);
    expect(await eventsOf(id)).toEqual(["proposed", "cancelled"]);
    await expect(decideAction(person, id, { decision: "approve", nonce })).rejects.toThrow(
      "The agent's last token was revoked, so nothing ran.",
    );
  });

  it("leaves no hold when its last two go at once, while it is proposing", async () => {
    for (let round = 0; round < 5; round++) {
      const { agent } = await heldAction();
      const spare = await newActor("agent", agent.name);
      await Promise.all([
        outcomeOf(proposeAction(agent, shell("rm -r dist"))),
        ...[agent, spare].map(({ tokenId }) => revokeToken(OPERATOR, tokenId)),
      ]);
      expect(await db().action.count({ where: { agentId: agent.id, state: "held" } })).toBe(0);
    }
  });
});

describe("a request refused for the caller's role", () => {
  const summariesOf = async ({ name }: { name: string }) =>
    (await listEvents(OPERATOR)).items
      .filter(({ actor }) => actor === name)
      .map(({ summary }) => summary.replace(name, "X"))
      .reverse();
  const alertsAbout = ({ name }: { name: string }) =>
    db().alert.count({ where: { message: { contains: ` ${name} ` } } });

  it.each([
    ["approver", 0],
    ["agent", 1],
    ["host", 1],
  ] as const)("is on the record for the role %s, with %i alerts", async (role, alerts) => {
    const actor = await newActor(role);
    for (const ask of [freeze, liftFreeze, createToken, revokeToken])
      expect(await outcomeOf(ask(actor, "anything"))).toBe("forbidden");
    expect(await summariesOf(actor)).toEqual([
      "An attempt to freeze by X was refused",
      "An attempt to lift a freeze by X was refused",
      "An attempt to make a token by X was refused",
      "An attempt to revoke a token by X was refused",
    ]);
    expect(await alertsAbout(actor)).toBe(alerts);
  });

  it("cannot flood the log, or hide another kind of request or another caller's", async () => {
    const [actor, other] = [await newActor("auditor"), await newActor("auditor")];
    const answers = await Promise.all(Array.from({ length: 25 }, () => outcomeOf(freeze(actor, {}))));
    expect(new Set(answers)).toEqual(new Set(["forbidden"]));
    const flood = await summariesOf(actor);
    expect(flood).toHaveLength(6);
    expect(flood.filter((summary) => summary.includes("not recorded"))).toHaveLength(1);

    await outcomeOf(createToken(actor, {}));
    await outcomeOf(freeze(other, {}));
    await db().signInThrottle.updateMany({ data: { windowEnd: new Date(0) } });
    await outcomeOf(freeze(actor, {}));
    expect([(await summariesOf(actor)).length, (await summariesOf(other)).length]).toEqual([8, 1]);
  });
});
