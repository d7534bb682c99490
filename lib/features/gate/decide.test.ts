import { describe, expect, it } from "vitest";
import { OPERATOR } from "@/lib/services/auth/actor";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import {
  age,
  decide,
  eventsOf,
  everythingStored,
  heldAction,
  newActor,
  nonceOf,
  outcomeOf,
  stateOf,
  withGate,
} from "@/test/gate";
import { listAlerts } from "../alerts/list";
import { listHistory } from "../history/list";
import { decideAction } from "./decide";
import { proposeAction } from "./propose";
import { listApprovals, readAction } from "./read";

withGate();

const approveWith = (
  ...[actor, id, nonce]: [Parameters<typeof decideAction>[0], string, string | undefined]
) => outcomeOf(decideAction(actor, id, { decision: "approve", nonce }));

describe("a nonce", () => {
  it("differs for each approver, counts only for its own, and is never stored", async () => {
    const { person, id } = await heldAction();
    const other = await newActor("security");
    const nonce = (await nonceOf(person, id))!;
    expect(await nonceOf(other, id)).not.toBe(nonce);
    expect(await approveWith(other, id, nonce)).toBe("forbidden");
    expect(await approveWith(person, id, nonce)).toBe("ok");
    expect(await everythingStored()).not.toContain(nonce.split(".")[1]);
  });

  it("decides once, and a second try names who decided", async () => {
    const { person, id } = await heldAction();
    const nonce = await nonceOf(person, id);
    await approveWith(person, id, nonce);
    await expect(decideAction(person, id, { decision: "reject", nonce })).rejects.toThrow(
      `${person.name} already approved this.`,
    );
    expect(await eventsOf(id)).toEqual(["proposed", "approved", "decision_refused"]);
  });
});

describe("a decision", () => {
  it("is one row, the winner's, when people race", async () => {
    const { id } = await heldAction();
    const people = await Promise.all([1, 2, 3, 4].map(() => newActor("approver")));
    const nonces = await Promise.all(people.map((person) => nonceOf(person, id)));
    const outcomes = await Promise.all(
      people.map((person, n) =>
        outcomeOf(decideAction(person, id, { decision: n % 2 ? "approve" : "reject", nonce: nonces[n] })),
      ),
    );
    expect(outcomes.toSorted()).toEqual(["conflict", "conflict", "conflict", "ok"]);
    const winner = outcomes.indexOf("ok");
    const { holdEndedAt, decisions } = await db().action.findUniqueOrThrow({
      where: { id },
      include: { decisions: true },
    });
    expect(decisions).toEqual([
      { actionId: id, personId: people[winner]!.id, approves: winner % 2 === 1, at: holdEndedAt },
    ]);
  });

  it("is no row when the policy gives it", async () => {
    const { id, decidedBy } = await proposeAction(await newActor("agent"), shell("ls"));
    expect(decidedBy).toEqual({ kind: "rule", name: null });
    expect(await db().decision.count({ where: { actionId: id } })).toBe(0);
  });

  it("is found under each person, and an action with two is named after the latest", async () => {
    const { person, id } = await heldAction();
    const [first, auditor] = [await newActor("approver"), await newActor("auditor")];
    await db().decision.create({
      data: { actionId: id, personId: first.id!, approves: true, at: new Date(0) },
    });
    expect((await readAction(person, id)).decidedBy).toBeNull();
    expect((await decide(person, id, "approve")).decidedBy).toEqual({ kind: "person", name: person.name });
    for (const { id: personId } of [first, person]) {
      for (const q of ["", "delete"])
        expect((await listHistory(auditor, { person: personId, q })).items).toMatchObject([
          { id, deciderId: person.id, deciderName: person.name },
        ]);
    }
  });
});

describe("who may decide", () => {
  it("wrong-person: an auditor with a forwarded nonce is refused, on the record", async () => {
    const { person, id } = await heldAction();
    const auditor = await newActor("auditor");
    expect(await nonceOf(auditor, id)).toBeUndefined();
    expect(await outcomeOf(listApprovals(auditor))).toBe("forbidden");
    expect(await approveWith(auditor, id, await nonceOf(person, id))).toBe("forbidden");
    expect(await stateOf(id)).toBe("held");
    expect(await eventsOf(id)).toEqual(["proposed", "decision_refused"]);
  });

  it("refuses the agent, its host and the operator, and raises one alert for the agent's tries", async () => {
    const { agent, person, id } = await heldAction();
    const nonce = await nonceOf(person, id);
    for (const actor of [agent, agent, await newActor("host"), OPERATOR])
      expect(await approveWith(actor, id, nonce)).toBe("forbidden");
    expect(await stateOf(id)).toBe("held");
    expect(
      (await listAlerts(person)).filter(({ message }) => message.includes(`${agent.name} `)),
    ).toMatchObject([{ occurrences: 2 }]);
  });

  it("has no “always”", async () => {
    const { person, id } = await heldAction();
    expect(
      await outcomeOf(decideAction(person, id, { decision: "always", nonce: await nonceOf(person, id) })),
    ).toBe("invalid");
    expect(await stateOf(id)).toBe("held");
  });

  it("shows an agent only its own actions", async () => {
    const { id } = await heldAction();
    expect(await outcomeOf(readAction(await newActor("agent"), id))).toBe("not_found");
    expect(await outcomeOf(readAction(await newActor("host"), id))).toBe("forbidden");
  });
});

describe("time", () => {
  it("timeout: silence expires with no decider, tells the agent, and is listed as missed", async () => {
    const { agent, person, id } = await heldAction();
    await age(id, 299);
    const told = await readAction(agent, id, { seconds: 25 });
    expect(told).toMatchObject({
      state: "expired",
      decidedBy: null,
      reason: "Nobody answered, so nothing ran.",
    });
    expect((await listHistory(person, { show: "missed" })).items.map((row) => row.id)).toContain(id);
  });

  it("false-success: the adapter's shorter wait is the real one, and a tap after it is refused", async () => {
    const { action, person, id } = await heldAction(shell("rm -r build", { holdSeconds: 60 }));
    expect(Date.parse(action.expiresAt!) - Date.parse(action.createdAt)).toBe(60_000);
    const nonce = await nonceOf(person, id);
    await age(id, 75);
    await expect(decideAction(person, id, { decision: "approve", nonce })).rejects.toMatchObject({
      code: "expired",
      message: "This request expired, so nothing ran.",
    });
    expect(await stateOf(id)).toBe("expired");
  });

  it("gives no adapter more than five minutes", async () => {
    const { action } = await heldAction(shell("rm -r build", { holdSeconds: 9000 }));
    expect(Date.parse(action.expiresAt!) - Date.parse(action.createdAt)).toBe(300_000);
  });
});

describe("wrong-request", () => {
  it("decides only the action that was named", async () => {
    const { agent, person, id: first } = await heldAction(shell("rm -r cache", { session: "s1" }));
    const second = await proposeAction(agent, shell("systemctl restart crm", { session: "s1" }));
    expect(await approveWith(person, second.id, await nonceOf(person, first))).toBe("forbidden");
    await decide(person, second.id, "approve");
    expect([await stateOf(first), await stateOf(second.id)]).toEqual(["held", "approved"]);
  });

  it("refuses an expired action's nonce as expired, on that action and on the next", async () => {
    const {
      agent,
      person,
      id: first,
    } = await heldAction(shell("rm -r cache", { session: "s1", holdSeconds: 2 }));
    const nonce = await nonceOf(person, first);
    await readAction(agent, first, { seconds: 25 });
    const second = await proposeAction(agent, shell("rm -r cache", { session: "s1" }));
    expect([await approveWith(person, first, nonce), await approveWith(person, second.id, nonce)]).toEqual([
      "expired",
      "expired",
    ]);
    expect(await stateOf(second.id)).toBe("held");
  });
});
