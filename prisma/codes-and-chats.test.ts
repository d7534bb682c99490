import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, it } from "vitest";
import { wasOffered } from "@/lib/core/channels/buttons";
import { findSender, redeemCode } from "@/lib/features/channels/chat/link";
import { whatsappChannel } from "@/lib/features/channels/whatsapp/send";
import { pairDevice } from "@/lib/features/devices/pair";
import { describeLink } from "@/lib/features/people/join";
import { prepareConsole } from "@/lib/features/startup/prepare-console";
import { closeDb, db } from "@/lib/services/db/client";
import { applyMigrations, migrate, readMigrations, withMigrationLock } from "@/lib/services/db/migrate";
import { key, keyedHash, sealJson } from "@/lib/services/keys";
import { outcomeOf } from "@/test/gate";
import { createEmptyDatabase, MIGRATIONS, query } from "@/test/postgres";

const [ann, bob, endpointId, actionId] = Array.from({ length: 4 }, () => randomUUID());
const hash = (text) => keyedHash("token", text);

// The rows and hashes are as a console wrote them at migration 0004.
beforeAll(async () => {
  const url = await createEmptyDatabase();
  Object.assign(process.env, {
    DATABASE_URL: url,
    COUNTERSIGN_SECRET: randomBytes(32).toString("hex"),
    COUNTERSIGN_PUBLIC_URL: "http://127.0.0.1:7411",
  });
  await withMigrationLock(url, (client) => applyMigrations(client, readMigrations(MIGRATIONS).slice(0, 4)));
  function insert(table, row) {
    const [names, values] = [Object.keys(row), Object.values(row)];
    const places = names.map((_, index) => `$${index + 1}`);
    return query(url, `INSERT INTO "${table}" ("${names.join('", "')}") VALUES (${places})`, values);
  }
  const expiresAt = new Date(Date.now() + 300_000);
  for (const [id, name] of [
    [ann, "ann"],
    [bob, "bob"],
  ])
    await insert("Person", { id, login: name, name, role: "approver", sessionEpoch: 2 });
  await insert("OneTimeCode", {
    id: randomUUID(),
    hash: hash("csc_a"),
    purpose: "reset",
    personId: ann,
    expiresAt,
  });
  await insert("PairingCode", { personId: ann, hash: hash("pairing AAAAAAAAAA"), epoch: 2, expiresAt });
  await insert("PairingCode", { personId: bob, hash: hash("pairing BBBBBBBBBB"), epoch: 1, expiresAt });
  await insert("WhatsAppCode", { personId: ann, hash: hash("whatsapp code 111111111111"), expiresAt });
  await insert("WhatsAppCode", {
    personId: bob,
    hash: hash("whatsapp code 222222222222"),
    expiresAt: new Date(0),
  });
  const liveKey = hash("endpoint whatsapp 15550100");
  const sealedAddress = sealJson({ waId: "15550100", userId: "US.1" }, endpointId);
  await insert("Endpoint", {
    id: endpointId,
    channel: "whatsapp",
    personId: bob,
    label: "0100",
    liveKey,
    sealedAddress,
  });
  for (const key of [liveKey, hash("endpoint whatsapp user US.1")])
    await insert("WhatsAppSender", { key, endpointId });
  await insert("WhatsAppQuestion", { messageId: "wamid.1", endpointId, actionId, offersApprove: true });
  await insert("WhatsAppReceipt", { messageId: "wamid.2" });
  await migrate(url, MIGRATIONS);
  await prepareConsole();
});
afterAll(closeDb);

it("keeps each live code working once, and revives no dead one", async () => {
  expect(await describeLink("csc_a")).toMatchObject({ purpose: "reset", login: "ann" });
  const pair = (code) => outcomeOf(pairDevice({ code, name: "Phone" }, ""));
  expect(await pair("aaaaa-aaaaa")).toBe("ok");
  for (const code of ["aaaaa-aaaaa", "bbbbb-bbbbb"]) expect(await pair(code)).toBe("unauthenticated");
  const link = (digits) => redeemCode(whatsappChannel, { waId: "15550199" }, digits);
  expect(await link("111111111111")).toMatchObject({ person: { id: ann } });
  for (const digits of ["111111111111", "222222222222"]) expect(await link(digits)).toBeUndefined();
});

it("keeps linked numbers, open questions with their buttons, and receipts", async () => {
  for (const from of [{ waId: "15550100" }, { userId: "US.1" }])
    expect(await findSender(whatsappChannel, from)).toMatchObject({ person: { id: bob } });
  expect(await db().chatQuestion.findMany()).toMatchObject([
    { messageId: "wamid.1", endpointId, actionId, offersApprove: true },
  ]);
  expect(await db().chatReceipt.findMany()).toMatchObject([{ channel: "whatsapp", messageId: "wamid.2" }]);
  const text = `undo:${actionId}:0`;
  const mac = createHmac("sha256", key("nonce"))
    .update(`whatsapp button ${endpointId} ${text}`)
    .digest("base64url");
  expect(
    wasOffered(key("nonce"), { id: endpointId, channel: "whatsapp" }, `${text}:${mac.slice(0, 22)}`),
  ).toBe(true);
});
