"use client";

import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { ROLE_DUTIES, ROLES } from "@/lib/core/people/roles";
import { ActButton } from "../live/act-button";
import { ROLE_NAMES } from "../settings/role-names";
import { Button } from "../ui/button";
import { Field, Form, LoginField } from "../ui/form";
import { ErrorNotice } from "../ui/notice";
import { useHydrated } from "../ui/use-hydrated";
import { useSignIn } from "./use-sign-in";

export function SignInForm({ next, look = "solid" }: { next: string; look?: "solid" | "plain" }): ReactNode {
  const { enter, pending, error } = useSignIn(next);
  return (
    <Form onSubmit={(fields) => enter("password", () => fields)}>
      <LoginField />
      <Field label="Password" name="password" type="password" autoComplete="current-password" required />
      <ActButton act={{ pending, error }} label="Sign in" look={look} />
    </Form>
  );
}

export function DemoSignIns({ next }: { next: string }): ReactNode {
  const { enter, pending, error } = useSignIn(next);
  const hydrated = useHydrated();
  return (
    <div className="grid gap-2">
      <ErrorNotice message={error} />
      {ROLES.map((role) => (
        <Button
          key={role}
          disabled={pending || !hydrated}
          className="justify-between! py-2 text-left"
          onClick={() => enter("demo", () => ({ role }))}
        >
          <span>
            <span className="block">{ROLE_NAMES[role]}</span>
            <span className="block text-xs font-normal text-muted">{ROLE_DUTIES[role]}</span>
          </span>
          <ChevronRight aria-hidden />
        </Button>
      ))}
    </div>
  );
}
