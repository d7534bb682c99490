import { z } from "zod";
import { passwordResetRequestSchema, type OneTimeLink } from "@/lib/core/api/access";
import { loginSchema, normaliseLogin } from "@/lib/core/people/credentials";
import { ROLES } from "@/lib/core/people/roles";
import { parseOrRefuse, Refusal } from "@/lib/core/refusal";
import { recordEvent } from "@/lib/services/audit/record";
import { requireAbility, SYSTEM, type Actor } from "@/lib/services/auth/actor";
import { issueCode, withdrawCodes, type IssuedCode } from "@/lib/services/auth/codes";
import { config } from "@/lib/services/config";
import { transaction } from "@/lib/services/db/client";
import { isId } from "@/lib/services/db/ids";
import { hasAdminWhoCanSignIn } from "./admins";

const invitationSchema = z.object({ login: loginSchema, role: z.enum(ROLES) });

function toLink({ code, expiresAt }: IssuedCode): OneTimeLink {
  return { url: `${config.publicUrl}/join/${code}`, expiresAt };
}

/** The link that creates the first admin, for as long as there is none. */
export function issueSetupLink(): Promise<OneTimeLink | undefined> {
  return transaction(async (tx) => {
    if (await hasAdminWhoCanSignIn(tx)) return undefined;
    return toLink(await issueCode(tx, SYSTEM, { purpose: "setup", role: "admin" }));
  });
}

export async function invitePerson(actor: Actor, input: unknown): Promise<OneTimeLink> {
  requireAbility(actor, "manage");
  const { login, role } = parseOrRefuse(invitationSchema, input);
  return transaction(async (tx) => {
    if (await tx.person.findUnique({ where: { login } })) {
      return new Refusal("conflict", `${login} is already here. Make them a password link instead.`);
    }
    return toLink(await issueCode(tx, actor, { purpose: "invite", role, login }));
  });
}

export async function withdrawInvitation(actor: Actor, id: string): Promise<void> {
  requireAbility(actor, "manage");
  await transaction(async (tx) => {
    if (!isId(id) || (await withdrawCodes(tx, { id, purpose: "invite" })) === 0) {
      return new Refusal("conflict", "That invitation has already been used or withdrawn.");
    }
    await recordEvent(tx, { type: "code.withdrawn", actor, facts: { code: id } });
  });
}

export async function issuePasswordLink(actor: Actor, input: unknown): Promise<OneTimeLink> {
  requireAbility(actor, "manage");
  const login = normaliseLogin(parseOrRefuse(passwordResetRequestSchema, input).login);
  return transaction(async (tx) => {
    const person = await tx.person.findUnique({ where: { login } });
    if (!person) {
      const admins = await tx.person.findMany({ where: { role: "admin", active: true }, take: 5 });
      const known = admins.length > 0 ? ` Admins: ${admins.map((admin) => admin.login).join(", ")}.` : "";
      return new Refusal("not_found", `Nobody signs in as ${login}.${known}`);
    }
    if (!person.active)
      return new Refusal("conflict", `${login} is deactivated. An admin must reactivate them first.`);
    return toLink(await issueCode(tx, actor, { purpose: "reset", personId: person.id }));
  });
}
