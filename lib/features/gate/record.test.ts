import { hash } from "node:crypto";
import { expect, it } from "vitest";
import { bodyOf } from "@/lib/services/audit/content";
import { db } from "@/lib/services/db/client";
import { shell } from "@/test/calls";
import { decide, heldAction, stateOf, withGate } from "@/test/gate";
import { readReceipt } from "../history/receipt";
import { proposeAction } from "./propose";

withGate();

it.each([
  `UPDATE "AuditEvent" SET entry = ''`,
  `DELETE FROM "AuditEvent"`,
  `TRUNCATE "AuditEvent" CASCADE`,
  `UPDATE "AuditContent" SET body = ''`,
  `TRUNCATE "AuditContent"`,
  `DELETE FROM "PolicyVersion"`,
])("refuses %s", async (statement) => {
  await expect(db().$executeRawUnsafe(statement)).rejects.toThrow("append-only");
});

it("keeps ids, the verdict and the headline in the entry, and content apart under a salted hash", async () => {
  const { agent, person, action, id } = await heldAction(shell("echo private-words && rm -r build"));
  const { entry, content } = await db().auditEvent.findUniqueOrThrow({
    where: { id },
    include: { content: true },
  });
  expect(JSON.parse(entry)).toMatchObject({
    v: 1,
    type: "action.proposed",
    action: id,
    actor: { kind: "agent", id: agent.id },
    facts: { verdict: "hold", headline: action.headline },
    content: hash("sha256", content!.salt + bodyOf(content)),
  });
  expect(entry).not.toContain("private-words");
  expect(bodyOf(content)).toContain("private-words");

  await db().auditContent.delete({ where: { eventId: id } });
  expect((await readReceipt(person, id)).card).toMatchObject({ headline: action.headline, display: "" });
});

it("makes no change whose record cannot be written", async () => {
  const { agent, person, id } = await heldAction();
  const before = await db().action.count();
  await db().$executeRaw`ALTER TABLE "AuditEvent" ADD CONSTRAINT broken CHECK (false) NOT VALID`;
  await expect(decide(person, id, "approve")).rejects.toThrow("broken");
  await expect(proposeAction(agent, shell("ls"))).rejects.toThrow("broken");
  await db().$executeRaw`ALTER TABLE "AuditEvent" DROP CONSTRAINT broken`;
  expect([await stateOf(id), await db().action.count()]).toEqual(["held", before]);
});
