"use client";

import { UserPlus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { change, invite, makePasswordLink, withdraw } from "@/app/_actions/access";
import type { QueryResult } from "@/app/_server/queries";
import type { OneTimeLink } from "@/lib/core/api/access";
import { ROLE_DUTIES, ROLES, type Role } from "@/lib/core/people/roles";
import type { PersonRow } from "@/lib/features/people/list";
import { ActButton } from "../live/act-button";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { CopyBox } from "../ui/copy-box";
import { Form, LoginField, Options, SelectField } from "../ui/form";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { Sheet } from "../ui/sheet";
import { RelativeTime } from "../ui/time";
import { ROLE_NAMES } from "./role-names";
import { Row } from "./row";

function LinkToSend({ link }: { link: OneTimeLink }): ReactNode {
  return (
    <>
      <p className="text-muted">
        Send this link to them yourself. It is shown only now, works once, and expires{" "}
        <RelativeTime at={link.expiresAt} />.
      </p>
      <CopyBox text={link.url} />
    </>
  );
}

function RoleField({ initial }: { initial: Role }): ReactNode {
  const [role, setRole] = useState(initial);
  return (
    <SelectField
      label="Role"
      name="role"
      hint={`${ROLE_DUTIES[role]}.`}
      value={role}
      onChange={(event) => setRole(event.target.value as Role)}
    >
      <Options of={ROLES.map((option) => [option, ROLE_NAMES[option]])} />
    </SelectField>
  );
}

function InviteSheet({ onClose }: { onClose: () => void }): ReactNode {
  const inviting = useAct(invite);
  return (
    <Sheet title="Invite a person" onClose={onClose}>
      {inviting.value ? (
        <LinkToSend link={inviting.value} />
      ) : (
        <Form onSubmit={inviting.run}>
          <LoginField autoComplete="off" hint="They sign in with it. No mail is sent." />
          <RoleField initial="approver" />
          <ActButton act={inviting} label="Make the link" size="medium" />
        </Form>
      )}
    </Sheet>
  );
}

function PersonSheet({ person, onClose }: { person: PersonRow; onClose: () => void }): ReactNode {
  const changing = useAct(change, onClose);
  const resetting = useAct(makePasswordLink);
  return (
    <Sheet title={person.name} onClose={onClose}>
      {resetting.value ? (
        <LinkToSend link={resetting.value} />
      ) : (
        <>
          {person.groups && (
            <p className="text-muted">
              Each single sign-on sets their role from their groups. At the last, those were:{" "}
              {person.groups.join(", ") || "none"}.
            </p>
          )}
          {!person.isYou && (
            <Form onSubmit={({ role }) => changing.run(person.id, { role: role as Role })}>
              <RoleField initial={person.role} />
              <Button type="submit" look="solid" disabled={changing.pending}>
                Save the role
              </Button>
            </Form>
          )}
          <ErrorNotice message={changing.error ?? resetting.error} />
          <div className="grid gap-2">
            {person.active && (
              <Button disabled={resetting.pending} onClick={() => resetting.run(person.login)}>
                Make a password link
              </Button>
            )}
            {!person.isYou && (
              <Button
                disabled={changing.pending}
                className={person.active ? "text-danger" : ""}
                onClick={() => changing.run(person.id, { active: !person.active })}
              >
                {person.active ? "Deactivate now" : "Reactivate"}
              </Button>
            )}
          </div>
        </>
      )}
    </Sheet>
  );
}

export function People({ initial }: { initial: QueryResult<"people"> }): ReactNode {
  const { people, invitations } = useLive("people", initial);
  const [sheet, setSheet] = useState<"invite" | PersonRow>();
  const close = (): void => setSheet(undefined);
  const withdrawing = useAct(withdraw);
  const inviteButton = (
    <Button size="small" onClick={() => setSheet("invite")}>
      <UserPlus aria-hidden />
      Invite
    </Button>
  );
  return (
    <Section title="People" lead="A change applies from that person’s next request." action={inviteButton}>
      <ErrorNotice message={withdrawing.error} />
      <ul className="panel divide-y">
        {people.map((person) => (
          <Row
            key={person.id}
            title={`${person.name}${person.isYou ? " (you)" : ""}`}
            detail={`${person.login}${person.groups ? " · single sign-on" : person.hasPassword ? "" : " · no password"}`}
            badge={
              <Badge tone={person.active ? "neutral" : "danger"}>
                {person.active ? ROLE_NAMES[person.role] : "Deactivated"}
              </Badge>
            }
          >
            <Button size="small" aria-label={`Manage ${person.name}`} onClick={() => setSheet(person)}>
              Manage
            </Button>
          </Row>
        ))}
        {invitations.map(({ id, login, role, expiresAt }) => (
          <Row
            key={id}
            title={login}
            detail={
              <>
                Invited; the link expires <RelativeTime at={expiresAt} />
              </>
            }
            badge={<Badge>{ROLE_NAMES[role]}</Badge>}
          >
            <Button
              size="small"
              aria-label={`Withdraw the invitation of ${login}`}
              disabled={withdrawing.pending}
              onClick={() => withdrawing.run(id)}
            >
              Withdraw
            </Button>
          </Row>
        ))}
      </ul>
      {sheet === "invite" && <InviteSheet onClose={close} />}
      {typeof sheet === "object" && <PersonSheet person={sheet} onClose={close} />}
    </Section>
  );
}
