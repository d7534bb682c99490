import clsx from "clsx";
import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { TONES, type Tone } from "./badge";

export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }): ReactNode {
  return (
    <div role="status" className={clsx("rounded-lg px-3 py-2", TONES[tone])}>
      {children}
    </div>
  );
}

export function ErrorNotice({ message }: { message: string | undefined }): ReactNode {
  if (!message) return null;
  return (
    <p role="alert" className={clsx("flex gap-2 rounded-lg px-3 py-2 whitespace-pre-wrap", TONES.danger)}>
      <CircleAlert aria-hidden className="mt-0.5 size-4 shrink-0" />
      {message}
    </p>
  );
}
