import { beforeAll, expect, it } from "vitest";
import { OPERATOR, type Actor } from "@/lib/services/auth/actor";
import { authenticate } from "@/lib/services/auth/tokens";
import type { Backup } from "@/lib/services/backup/read";
import { db, transaction } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { pagerChannel } from "@/test/stand-ins/pager";
import { newActor, outcomeOf, withGate } from "@/test/gate";
import { createLinkCode, findSender, redeemCode } from "../channels/chat/link";
import { addEndpoint } from "../channels/endpoints";
import { whatsappChannel } from "../channels/whatsapp/send";
import { issuePairingCode } from "../devices/code";
import { pairDevice } from "../devices/pair";
import { freeze, liftFreeze } from "../gate/freeze";
import { proposeAction } from "../gate/propose";
import { createGrant } from "../grants/create";
import { joinByLink } from "../people/join";
import { issuePasswordLink } from "../people/links";
import { personInSession } from "../people/sessions";
import { signIn } from "../people/sign-in";
import { readStatus } from "../settings/status";
import { createToken } from "../tokens/create";
import { confirmAccess, listAccess, revokeAccess } from "./access";
import { closeWhatWasOpen } from "./after-restore";

withGate();

const password = "correct horse battery";
const tokens = { admin: "", security: "", approver: "", auditor: "", device: "" };
let admin: Actor, lead: Actor, agent: Actor;

const restore = () =>
  closeWhatWasOpen({ header: { takenAt: new Date().toISOString() }, sha256: "" } as Backup);
const confirm = async (by: Actor) => confirmAccess(by, { digest: (await listAccess(OPERATOR)).digest });
const verdict = async () => (await proposeAction(agent, shell("ls"))).verdict;
const enter = (login: string) => signIn({ login, password, address: "" });

beforeAll(async () => {
  for (const role of ["admin", "security", "approver", "auditor"] as const)
    tokens[role] = (await createToken(OPERATOR, { role, name: role })).token;
  for (const login of ["admin", "security"])
    await joinByLink((await issuePasswordLink(OPERATOR, { login })).url.split("/").at(-1)!, { password });
  [admin, lead] = [await authenticate(tokens.admin), await authenticate(tokens.security)];
  agent = await newActor("agent", "sales");
  tokens.device = (await pairDevice({ ...(await issuePairingCode(admin)), name: "Phone" }, "")).token;
  const number = { channel: "whatsapp", identity: "1", label: "number ending 7731", address: {} } as const;
  const linked = await transaction((tx) => addEndpoint(tx, lead, { ...number, personId: lead.id }));
  await db().chatSender.create({ data: { key: linked.liveKey!, endpointId: linked.id } });
  await createGrant(lead, {
    name: "Builds",
    agentId: agent.id,
    pattern: "make",
    subagents: false,
    minutes: 60,
  });
});

it("ends every session, and lets no agent act and only admins in, until an admin confirms the list", async () => {
  const before = await enter("admin");
  await restore();
  expect(await personInSession(before)).toBeUndefined();
  expect(await verdict()).toBe("block");

  const waiting = await enter("security");
  await expect(personInSession(waiting)).rejects.toThrow("restored from a backup");
  for (const token of [tokens.security, tokens.approver, tokens.auditor, tokens.device])
    await expect(authenticate(token)).rejects.toThrow("countersign access list");
  expect(await db().auditEvent.count({ where: { type: "backup.token_refused" } })).toBe(4);
  expect(await findSender(whatsappChannel, { waId: "1" })).toBeUndefined();
  const byLead = [liftFreeze(lead), confirm(lead), listAccess(lead), revokeAccess(lead, admin.id!)];
  expect(new Set(await Promise.all(byLead.map(outcomeOf)))).toEqual(new Set(["forbidden"]));
  expect(await personInSession(await enter("admin"))).toMatchObject({ role: "admin" });
  await expect(liftFreeze(await authenticate(tokens.admin))).rejects.toThrow("GET /api/v1/access");
  expect(await verdict()).toBe("block");

  expect(await confirm(admin)).toEqual({ frozen: false });
  expect(await verdict()).toBe("allow");
  expect(await personInSession(waiting)).toMatchObject({ role: "security" });
  expect(await outcomeOf(authenticate(tokens.device))).toBe("ok");
  expect(await findSender(whatsappChannel, { waId: "1" })).toMatchObject({ person: { id: lead.id } });
  expect(await outcomeOf(confirm(admin))).toBe("conflict");
  expect(await db().auditEvent.count({ where: { type: "backup.access_confirmed" } })).toBe(1);
});

it("withdraws every kind of code that was live in the backup, and counts them", async () => {
  const { url } = await issuePasswordLink(OPERATOR, { login: "admin" });
  const [pairing, link] = [await issuePairingCode(admin), await createLinkCode(admin, pagerChannel)];
  expect(await restore()).toMatchObject({ codes: 3 });
  await confirm(admin);
  expect(await outcomeOf(joinByLink(url.split("/").at(-1)!, { password }))).toBe("expired");
  expect(await outcomeOf(pairDevice({ ...pairing, name: "Tablet" }, ""))).toBe("unauthenticated");
  expect(await redeemCode(pagerChannel, "7", link.code.replace(/\D/g, ""))).toBeUndefined();
});

it.each([
  ["in the backup", () => freeze(lead, { reason: "Leak" }).then(restore)],
  ["set after the restore", () => restore().then(() => freeze(admin, { reason: "Leak" }))],
])("keeps a freeze that was %s", async (_when, happen) => {
  await happen();
  expect(await outcomeOf(liftFreeze(admin))).toBe("conflict");
  expect(await confirm(OPERATOR)).toEqual({ frozen: true });
  expect(await readStatus(lead)).toMatchObject({ frozen: { reason: "Leak" }, restoredFrom: null });
  await liftFreeze(lead);
  expect(await verdict()).toBe("allow");
});

it("revokes each kind from the list, and confirms only the list as it stands, also after two restores", async () => {
  await restore();
  await restore();
  const { items, digest } = await listAccess(OPERATOR);
  const gone = ["security", "sales", "Phone", "WhatsApp: number ending 7731", "Builds"].map((name) =>
    items.find((item) => item.name === name)!,
  );
  expect(gone.map(({ kind }) => kind)).toEqual(["person", "token", "device", "channel", "grant"]);
  expect(gone[4]!.detail).toContain("for sales · by security");
  for (const { id } of gone.toReversed()) await revokeAccess(OPERATOR, id);
  expect(await outcomeOf(revokeAccess(OPERATOR, gone[0]!.id))).toBe("not_found");
  expect((await listAccess(admin)).items.map(({ kind, name }) => `${kind} ${name}`)).toEqual(
    ["person", "token"].flatMap((kind) => ["admin", "approver", "auditor"].map((name) => `${kind} ${name}`)),
  );

  expect(await outcomeOf(confirmAccess(admin, { digest }))).toBe("conflict");
  expect(await confirm(admin)).toEqual({ frozen: false });
  for (const token of [tokens.security, tokens.device])
    expect(await outcomeOf(authenticate(token))).toBe("unauthenticated");
});
