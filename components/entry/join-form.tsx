"use client";

import type { ReactNode } from "react";
import { join } from "@/app/_actions/access";
import type { JoinLink } from "@/lib/features/people/join";
import { ActButton } from "../live/act-button";
import { Field, Form, LoginField, NewPasswordField } from "../ui/form";
import { useSignIn } from "./use-sign-in";

interface Props {
  secret: string;
  link: JoinLink;
  shortestPassword: number;
}

export function JoinForm({ secret, link, shortestPassword }: Props): ReactNode {
  const { enter, ...act } = useSignIn("/");
  const submit = (fields: Record<string, string>): Promise<void> =>
    enter("password", async () => {
      const joined = await join(secret, fields);
      if (!joined.ok) throw new Error(joined.message);
      return { login: joined.value.login, password: fields.password! };
    });
  return (
    <Form onSubmit={submit}>
      {link.purpose !== "reset" && (
        <Field
          label="Your name"
          name="name"
          autoComplete="name"
          maxLength={120}
          required
          hint="Shown beside your decisions."
        />
      )}
      <LoginField defaultValue={link.login ?? ""} readOnly={link.login !== null} />
      <NewPasswordField shortest={shortestPassword} />
      <ActButton act={act} label={link.purpose === "reset" ? "Set the password" : "Create the account"} />
    </Form>
  );
}
