"use client";

import clsx from "clsx";
import { useId, type ComponentProps, type ReactNode } from "react";
import { useHydrated } from "./use-hydrated";

// Below 16 px an iPhone zooms in on focus.
export const CONTROL =
  "min-h-11 rounded-lg border border-edge bg-surface px-3 text-base read-only:bg-sunken md:min-h-9 md:text-sm";
export const SELECT = clsx(CONTROL, "bg-surface! px-2");

export function Form({
  onSubmit,
  className,
  children,
}: {
  onSubmit: (fields: Record<string, string>) => void;
  className?: string;
  children: ReactNode;
}): ReactNode {
  const hydrated = useHydrated();
  return (
    <form
      method="post"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      {/* Until the page's script runs, the browser would post the form to nowhere. */}
      <fieldset disabled={!hydrated} className={clsx("min-w-0", className ?? "grid gap-4")}>
        {children}
      </fieldset>
    </form>
  );
}

interface Labelled {
  label: string;
  hint?: string;
}

function Labelling({ id, label, hint, children }: Labelled & { id: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid min-w-0 grow gap-1.5">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, ...props }: Labelled & ComponentProps<"input">): ReactNode {
  const id = useId();
  return (
    <Labelling id={id} label={label} hint={hint}>
      <input id={id} aria-describedby={hint && `${id}-hint`} className={clsx(CONTROL, "w-full")} {...props} />
    </Labelling>
  );
}

type TextAreaProps = Labelled & ComponentProps<"textarea">;

export function TextAreaField({ label, hint, className, ...props }: TextAreaProps): ReactNode {
  const id = useId();
  const look = clsx(CONTROL, "w-full min-w-0 py-2", className);
  return (
    <Labelling id={id} label={label} hint={hint}>
      <textarea id={id} rows={3} aria-describedby={hint && `${id}-hint`} className={look} {...props} />
    </Labelling>
  );
}

/** For commands and paths, which a phone's keyboard must leave as they are typed. */
export function CodeField({ className, ...props }: TextAreaProps): ReactNode {
  const look = clsx("font-mono", className);
  return (
    <TextAreaField autoCapitalize="none" autoCorrect="off" spellCheck={false} className={look} {...props} />
  );
}

export function Options({ of }: { of: (readonly [value: string, label: string])[] }): ReactNode {
  return of.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));
}

export function SelectField({ label, hint, ...props }: Labelled & ComponentProps<"select">): ReactNode {
  const id = useId();
  return (
    <Labelling id={id} label={label} hint={hint}>
      <select id={id} aria-describedby={hint && `${id}-hint`} className={clsx(SELECT, "w-full")} {...props} />
    </Labelling>
  );
}

/** Not `type="email"`: a person made by the CLI may sign in with a plain name. */
export function LoginField(props: Omit<Labelled, "label"> & ComponentProps<"input">): ReactNode {
  return (
    <Field
      label="Email"
      name="login"
      inputMode="email"
      autoCapitalize="none"
      autoComplete="username"
      maxLength={120}
      required
      {...props}
    />
  );
}

export function NewPasswordField({ shortest }: { shortest: number }): ReactNode {
  return (
    <Field
      label="New password"
      name="password"
      type="password"
      autoComplete="new-password"
      minLength={shortest}
      required
      hint={`At least ${shortest} characters.`}
    />
  );
}
