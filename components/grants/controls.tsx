"use client";

import type { ComponentProps, ReactNode } from "react";
import { CodeField } from "../ui/form";

/** A box for code or paths, one a line. */
export function LinesField(props: ComponentProps<typeof CodeField>): ReactNode {
  const rows = Math.min(8, String(props.value).split("\n").length);
  return <CodeField rows={rows} className="field-sizing-content placeholder:text-muted" {...props} />;
}

export function Choices({ legend, children }: { legend: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="font-medium">{legend}</legend>
      <div className="flex flex-wrap gap-x-5">{children}</div>
    </fieldset>
  );
}

export function Choice({ label, ...props }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="flex min-h-9 items-center gap-2 md:min-h-8">
      <input className="size-4 shrink-0 accent-ink" {...props} />
      <span className="first-letter:uppercase">{label}</span>
    </label>
  );
}
