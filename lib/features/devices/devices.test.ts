import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, it, onTestFinished, vi } from "vitest";
import { api } from "@/app/api/v1/serve";
import type { Role } from "@/lib/core/people/roles";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { findLiveCode } from "@/lib/services/auth/codes";
import { authenticate } from "@/lib/services/auth/tokens";
import { db } from "@/lib/services/db/client";
import { keepListening, signal } from "@/lib/services/db/signals";
import { takeSingleton } from "@/lib/services/singleton";
import { stopping } from "@/lib/services/stopping";
import { decide, everythingStored, heldAction, newActor, outcomeOf, setPolicy, withGate } from "@/test/gate";
import { issueEnrolmentCode } from "../agents/enrol";
import { listApprovals } from "../gate/read";
import { changePerson } from "../people/change";
import { invitePerson } from "../people/links";
import { createToken } from "../tokens/create";
import { issuePairingCode, pairingSecret } from "./code";
import { listDevices } from "./list";
import { pairDevice } from "./pair";
import { unpairDevice, unpairSelf } from "./unpair";
import { watchApprovals } from "./watch-approvals";

vi.mock("../gate/read", { spy: true });
withGate();

const pair = (code: string, address = "office") => pairDevice({ code, name: "Phone" }, address);

async function paired(role: Role | Actor = "approver") {
  const owner = typeof role === "string" ? await newActor(role) : role;
  const { id, token } = await pair((await issuePairingCode(owner)).code);
  return { owner, id, token, device: await authenticate(token) };
}

it("takes a code once, however it is typed, and stores neither it nor the token", async () => {
  const { code } = await issuePairingCode(await newActor("approver"));
  expect(
    await findLiveCode(["setup", "invite", "reset", "enrol", "link"], pairingSecret(code)),
  ).toBeUndefined();
  expect(await everythingStored()).not.toMatch(new RegExp(code.replace("-", "-?")));
  expect(await outcomeOf(pairDevice({ code, name: " " }, "office"))).toBe("invalid");
  const typed = ` ${code.toLowerCase().replace("-", " – ").replaceAll("0", "o").replaceAll("1", "l")}\r\n`;
  const results = await Promise.allSettled([pair(typed), pair(typed)]);
  const tokens = results.flatMap((result) => (result.status === "fulfilled" ? [result.value.token] : []));
  expect(tokens).toHaveLength(1);
  expect(await everythingStored()).not.toContain(tokens[0]);
});

it.each<[string, (owner: Actor) => Promise<unknown>]>([
  ["was replaced", issuePairingCode],
  ["has expired", () => db().oneTimeCode.updateMany({ data: { expiresAt: new Date(0) } })],
  [
    "was made before its owner's sessions ended",
    ({ id }) => db().person.update({ where: { id: id! }, data: { sessionEpoch: { increment: 1 } } }),
  ],
  ["a deactivated person made", ({ id }) => changePerson(OPERATOR, id!, { active: false })],
  ["someone made who is now an auditor", ({ id }) => changePerson(OPERATOR, id!, { role: "auditor" })],
])("refuses a code that %s", async (_, change) => {
  const owner = await newActor("approver");
  const { code } = await issuePairingCode(owner);
  await change(owner);
  expect(await outcomeOf(pair(code))).toBe("unauthenticated");
});

it("locks out an address after ten wrong codes, even with the right one", async () => {
  const { code } = await issuePairingCode(await newActor("approver"));
  const tries = await Promise.all(Array.from({ length: 12 }, () => outcomeOf(pair("AAAAA-AAAAA", "cafe"))));
  expect(tries.filter((outcome) => outcome === "throttled")).toHaveLength(2);
  expect(await outcomeOf(pair(code, "cafe"))).toBe("throttled");
  expect(await outcomeOf(pair(code, "home"))).toBe("ok");
  expect(await db().auditEvent.count({ where: { type: "device.pairing_throttled" } })).toBe(1);
});

it("gives an admin's device only an approver's reach", async () => {
  const { device } = await paired("admin");
  const refused = [
    ...[device, OPERATOR, await newActor("agent"), await newActor("auditor")].map(issuePairingCode),
    createToken(device, { role: "admin", name: "more" }),
    invitePerson(device, { login: "more@example.com", role: "admin" }),
    issueEnrolmentCode(device, {}),
  ];
  expect(new Set(await Promise.all(refused.map(outcomeOf)))).toEqual(new Set(["forbidden"]));

  await newActor("approver", "ops@example.com");
  await setPolicy("routes:\n  - { tools: [terminal], people: [ops@example.com] }\n");
  onTestFinished(async () => void (await setPolicy("mode: smart\n")));
  const { id } = await heldAction();
  expect((await listApprovals(device)).items.map((item) => item.id)).not.toContain(id);
});

it("follows its owner down but never up, and stays dead after a reactivation", async () => {
  const { owner, token } = await paired();
  await changePerson(OPERATOR, owner.id!, { role: "security" });
  expect(await authenticate(token)).toMatchObject({ role: "approver" });
  for (const change of [{ role: "auditor" }, { role: "approver", active: false }, { active: true }]) {
    await changePerson(OPERATOR, owner.id!, change);
    expect(await outcomeOf(authenticate(token))).toBe("unauthenticated");
  }
  expect(await listDevices(owner)).toEqual([]);
});

it("records that a device decided", async () => {
  const [{ device, id: token }, { id }] = [await paired(), await heldAction()];
  await decide(device, id, "approve");
  const { entry } = await db().auditEvent.findFirstOrThrow({
    where: { actionId: id, type: "action.approved" },
  });
  expect(JSON.parse(entry).facts).toMatchObject({ token, channel: "device", role: "approver" });
});

it("lets only its owner, an admin or itself unpair a device", async () => {
  const first = await paired();
  const [second, third] = [await paired(first.owner), await paired(first.owner)];
  const [other, admin] = [await newActor("security"), await newActor("admin")];
  expect(await listDevices(other)).toEqual([]);
  expect(await listDevices(first.owner)).toHaveLength(3);
  expect(await listDevices(admin)).toContainEqual(expect.objectContaining({ id: first.id, isOwn: false }));
  for (const actor of [other, second.device])
    expect(await outcomeOf(unpairDevice(actor, first.id))).toBe("not_found");
  expect(await outcomeOf(unpairSelf(first.owner))).toBe("forbidden");
  await Promise.all([
    unpairDevice(first.owner, first.id),
    unpairDevice(admin, second.id),
    unpairSelf(third.device),
  ]);
  for (const { token } of [first, second, third])
    expect(await outcomeOf(authenticate(token))).toBe("unauthenticated");
});

it("streams changes and keep-alives, and folds a burst into few reads", async () => {
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  void keepListening(stop.signal);
  const { device, token } = await paired();
  const events = watchApprovals(token, stop.signal, 1);
  await events.next();
  await heldAction();
  expect((await events.next()).value).toMatchObject({
    event: "approvals",
    data: await listApprovals(device),
  });

  vi.mocked(listApprovals).mockClear();
  const quiet = events.next();
  for (let count = 0; count < 100; count++) await signal(db(), `topic ${count}`);
  expect((await quiet).value).toEqual({ event: "ping", data: { now: expect.any(String) } });
  expect(vi.mocked(listApprovals).mock.calls.length).toBeLessThanOrEqual(6);

  await unpairSelf(device);
  expect(await outcomeOf(events.next())).toBe("unauthenticated");
});

it("refuses an agent the stream, and ends it when the replica stops", async () => {
  const server = createServer(api.serve).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}/api/v1/approvals/stream`;
  const open = (token: string) => fetch(address, { headers: { authorization: `Bearer ${token}` } });
  expect((await open((await createToken(OPERATOR, { role: "agent", name: "nosy" })).token)).status).toBe(403);
  const reader = (await open((await paired()).token)).body!.getReader();
  expect(new TextDecoder().decode((await reader.read()).value)).toMatch(
    /^event: approvals\ndata: \{.*\}\n\n$/,
  );
  stopping().abort();
  takeSingleton("stopping");
  expect((await reader.read()).done).toBe(true);
});
