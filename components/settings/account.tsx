"use client";

import { useState, type ReactNode } from "react";
import { changeOwnPassword, signOutElsewhere } from "@/app/_actions/access";
import type { Attempt } from "@/app/_server/attempt";
import { ROLE_DUTIES } from "@/lib/core/people/roles";
import { countOf } from "@/lib/core/text/words";
import type { Account as Own } from "@/lib/features/people/account";
import { currentSubscription } from "../channels/browser-push";
import { SignOutButton } from "../entry/sign-out-button";
import { ActButton } from "../live/act-button";
import { useConsole } from "../live/console-provider";
import { useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Field, Form, LoginField, NewPasswordField } from "../ui/form";
import { Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { ROLE_NAMES } from "./role-names";
import { Row } from "./row";

function PasswordSheet({ account, onClose }: { account: Own; onClose: () => void }): ReactNode {
  const [changed, setChanged] = useState(false);
  const changing = useAct(changeOwnPassword, () => setChanged(true));
  return (
    <Sheet title="Change your password" onClose={onClose}>
      {changed ? (
        <Notice tone="good">
          Your password is changed. Turn on notifications and pair your apps again, if you use them.
        </Notice>
      ) : (
        <Form onSubmit={changing.run}>
          <p className="text-muted">
            This ends your other sessions, and unlinks your numbers, browsers and apps.
          </p>
          {/* Tells a password manager which entry to update. */}
          <LoginField value={account.login} readOnly />
          <Field
            label="Current password"
            name="current"
            type="password"
            autoComplete="current-password"
            required
          />
          <NewPasswordField shortest={account.shortestPassword} />
          <ActButton act={changing} label="Change it" size="medium" />
        </Form>
      )}
    </Sheet>
  );
}

async function endOthers(): Promise<Attempt<void>> {
  const here = await currentSubscription().catch(() => undefined);
  return signOutElsewhere(here?.endpoint);
}

function sessionsInWords(others: number): string {
  return others === 0
    ? "You are signed in only here."
    : `You have ${countOf(others, "other session")}. Ending a session also stops its pushes.`;
}

export function Account(): ReactNode {
  const { me, may } = useConsole();
  const { data: account, isError } = useRead("account");
  const [changing, setChanging] = useState(false);
  const ending = useAct(endOthers);
  const unknown = isError ? "It could not be loaded." : "Loading…";
  const password = account?.hasPassword
    ? `You sign in as ${account.login}.`
    : "You have none. An admin can make you a link that sets one.";
  return (
    <>
      <ul aria-label="Your account" className="panel divide-y">
        <Row title={me.name} detail={`${ROLE_DUTIES[me.role]}.`} badge={<Badge>{ROLE_NAMES[me.role]}</Badge>}>
          <SignOutButton />
        </Row>
        <Row title="Password" detail={account ? password : unknown}>
          <Button size="small" disabled={!account?.hasPassword} onClick={() => setChanging(true)}>
            Change password
          </Button>
        </Row>
        <Row
          title="Sessions"
          status={ending.error ?? (account ? sessionsInWords(account.otherSessions) : unknown)}
        >
          <Button size="small" disabled={!account || ending.pending} onClick={() => ending.run()}>
            End other sessions
          </Button>
        </Row>
      </ul>
      {!may("manage") && <p className="mt-3 text-muted">An admin manages people and tokens.</p>}
      {account && changing && <PasswordSheet account={account} onClose={() => setChanging(false)} />}
    </>
  );
}
