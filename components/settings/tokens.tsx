"use client";

import { KeyRound, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { makeToken, revoke } from "@/app/_actions/access";
import { TOKEN_ROLES } from "@/lib/core/people/roles";
import type { TokenRow } from "@/lib/features/tokens/list";
import { ActButton } from "../live/act-button";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ConfirmSheet } from "../ui/confirm-sheet";
import { CopyBox } from "../ui/copy-box";
import { Field, Form, Options, SelectField } from "../ui/form";
import { Empty, Section } from "../ui/page";
import { Sheet } from "../ui/sheet";
import { RelativeTime } from "../ui/time";
import { ROLE_NAMES } from "./role-names";
import { Row } from "./row";

function NewTokenSheet({ onClose }: { onClose: () => void }): ReactNode {
  const making = useAct(makeToken);
  return (
    <Sheet title="New token" onClose={onClose}>
      {making.value ? (
        <>
          <p className="text-muted">Copy it now. The console keeps only a hash, and cannot show it again.</p>
          <CopyBox text={making.value.token} />
        </>
      ) : (
        <Form onSubmit={making.run}>
          <SelectField
            label="Role"
            name="role"
            hint="Keep a person’s token off any machine where an agent runs."
          >
            <Options of={TOKEN_ROLES.map((role) => [role, ROLE_NAMES[role]])} />
          </SelectField>
          <Field
            label="Name"
            name="name"
            required
            autoCapitalize="none"
            autoComplete="off"
            hint="The agent, host or person it acts as. A new name creates one."
          />
          <ActButton act={making} label="Make the token" size="medium" />
        </Form>
      )}
    </Sheet>
  );
}

export function LastUse({ at }: { at: string | null }): ReactNode {
  if (!at) return "never used";
  return (
    <>
      used <RelativeTime at={at} />
    </>
  );
}

export function Tokens({ initial }: { initial: TokenRow[] }): ReactNode {
  const tokens = useLive("tokens", initial);
  const [sheet, setSheet] = useState<"new" | TokenRow>();
  const close = (): void => setSheet(undefined);
  const newButton = (
    <Button size="small" onClick={() => setSheet("new")}>
      <Plus aria-hidden />
      New token
    </Button>
  );
  return (
    <Section title="Tokens" lead="For programs that call the API." action={newButton}>
      {tokens.length === 0 ? (
        <Empty icon={KeyRound} title="No tokens">
          <p>Connecting Hermes makes its own. Make one here for any other program.</p>
        </Empty>
      ) : (
        <ul className="panel divide-y">
          {tokens.map((token) => (
            <Row
              key={token.id}
              title={token.name}
              detail={
                <>
                  <code>…{token.hint}</code> · <LastUse at={token.lastUsedAt} />
                </>
              }
              badge={<Badge>{ROLE_NAMES[token.role]}</Badge>}
            >
              <Button
                size="small"
                aria-label={`Revoke the ${token.role} token of ${token.name}`}
                onClick={() => setSheet(token)}
              >
                Revoke
              </Button>
            </Row>
          ))}
        </ul>
      )}
      {sheet === "new" && <NewTokenSheet onClose={close} />}
      {typeof sheet === "object" && (
        <ConfirmSheet
          title={`Revoke the token of ${sheet.name}?`}
          verb="Revoke it"
          action={() => revoke(sheet.id)}
          onClose={close}
        >
          <p className="text-muted">
            The token that ends in <code>{sheet.hint}</code> stops working at once and for good.
            {sheet.role === "agent" &&
              " An agent that uses it has every call blocked until it is connected again."}
          </p>
        </ConfirmSheet>
      )}
    </Section>
  );
}
