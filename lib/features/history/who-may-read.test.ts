import { beforeAll, expect, it } from "vitest";
import { recordEvent } from "@/lib/services/audit/record";
import { OPERATOR, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import { db, transaction } from "@/lib/services/db/client";
import { decide, heldAction, newActor, outcomeOf, withGate } from "@/test/gate";
import { acknowledgeAlert } from "../alerts/acknowledge";
import { listAlerts } from "../alerts/list";
import { addEndpoint } from "../channels/endpoints";
import { noteSending } from "../channels/outcome";
import { joinByLink } from "../people/join";
import { invitePerson } from "../people/links";
import { signIn } from "../people/sign-in";
import { readStatus } from "../settings/status";
import { createToken } from "../tokens/create";
import { readChoices } from "./choices";
import { listEvents, listEventTypes } from "./events";
import { exportHistory } from "./export";
import { listHistory } from "./list";
import { readReceipt } from "./receipt";
import { listRollbacks } from "./rollbacks";

withGate();

const LOGIN = "dana@example.com";
let approver: Actor, auditor: Actor, admin: Actor, dana: Actor;
let decided: string, ending: string;

const eventsFor = async (reader: Actor, filter = {}) => JSON.stringify(await listEvents(reader, filter));

beforeAll(async () => {
  [auditor, admin] = [await newActor("auditor", "Quiet"), await newActor("admin", "Boss")];
  const password = "correct horse battery";
  const { url } = await invitePerson(OPERATOR, { login: LOGIN, role: "security" });
  await joinByLink(url.split("/").at(-1)!, { name: "Dana", password });
  await signIn({ login: LOGIN, password, address: "" });
  const { token } = await createToken(OPERATOR, { role: "security", name: LOGIN });
  [dana, ending] = [await authenticate(token), `…${token.slice(-4)}`];
  ({ id: decided, person: approver } = await heldAction());
  await decide(dana, decided, "approve");
  await exportHistory(auditor, { of: "actions", format: "csv", person: LOGIN });

  const number = { channel: "whatsapp", identity: "1", label: "number ending 7731", address: {} } as const;
  const endpoint = await transaction((tx) => addEndpoint(tx, dana, { ...number, personId: dana.id }));
  const now = new Date();
  const delivery = await db().delivery.create({
    data: {
      id: decided,
      endpointId: endpoint.id,
      actionId: decided,
      event: "held",
      dueAt: now,
      deadline: now,
    },
  });
  await noteSending(endpoint, [delivery], { status: "failed", cause: "It was refused." });
  const alert = { key: "last admin", message: "Boss stays an admin." };
  await recordEvent(db(), { type: "person.changed", actor: SYSTEM, alert });
});

it("shows an approver who decided, and nobody's login, role, token or number", async () => {
  expect(await eventsFor(approver)).toContain("Dana approved an action");
  const read = [
    await eventsFor(approver),
    await eventsFor(approver, { person: dana.id }),
    ...(await Promise.all(["person", "token", "code.issued"].map((type) => eventsFor(approver, { type })))),
    JSON.stringify([await listEventTypes(approver), await listAlerts(approver)]),
  ].join();
  for (const kept of [LOGIN, "security", "admin", ending, "ending 7731", "signed_in", "token.created"])
    expect(read).not.toContain(kept);
});

it("leaves the decider's role out of an approver's receipt", async () => {
  const factsFor = async (reader: Actor) =>
    (await readReceipt(reader, decided)).steps.find(({ type }) => type === "action.approved")!.facts;
  expect(await factsFor(approver)).not.toHaveProperty("role");
  expect(await factsFor(auditor)).toMatchObject({ role: "security" });
});

it("does not let an approver list colleagues, or try logins, through the filters", async () => {
  expect((await readChoices(approver)).people).toEqual([{ id: dana.id, name: "Dana" }]);
  expect((await readChoices(auditor)).people).toHaveLength(4);
  for (const list of [listEvents, listHistory, listRollbacks]) {
    const answers = [LOGIN, "nobody@example.com", dana.id, approver.name].map((person) =>
      outcomeOf(list(approver, { person })),
    );
    expect(await Promise.all(answers)).toEqual(["invalid", "invalid", "ok", "ok"]);
    expect(await outcomeOf(list(auditor, { person: LOGIN }))).toBe("ok");
  }
});

it("counts, and lets be acknowledged, only the alerts that a person may read", async () => {
  expect([(await readStatus(approver)).alerts, (await readStatus(auditor)).alerts]).toEqual([1, 2]);
  const { id } = (await listAlerts(admin)).find(({ type }) => type === "person.changed")!;
  expect(await outcomeOf(acknowledgeAlert(approver, id))).toBe("not_found");
  expect(await outcomeOf(acknowledgeAlert(admin, id))).toBe("ok");
});

it("gives an auditor all that the log holds, and only an admin a token's ending", async () => {
  let exported = "";
  for await (const chunk of (await exportHistory(auditor, { of: "events", format: "jsonl" })).chunks)
    exported += chunk;
  for (const read of [await eventsFor(auditor), await eventsFor(dana), exported]) {
    for (const shown of [LOGIN, "with the role security", "Dana signed in"]) expect(read).toContain(shown);
    expect(read).not.toContain(ending);
  }
  expect(await eventsFor(admin)).toContain(ending);
});
