import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export const TONES = {
  neutral: "bg-sunken text-muted",
  danger: "bg-danger-soft text-danger",
  warn: "bg-warn-soft text-warn",
  good: "bg-good-soft text-good",
  info: "bg-info-soft text-info",
};

export type Tone = keyof typeof TONES;

/** How a state is shown. */
export interface Look {
  label: string;
  tone: Tone;
  icon: LucideIcon;
}

/** Takes a `Look` as its props, or children in place of the label. */
export function Badge({
  tone = "neutral",
  icon: Icon,
  label,
  children,
}: Partial<Look> & { children?: ReactNode }): ReactNode {
  return (
    <span
      className={clsx(
        "inline-flex h-6 shrink-0 items-center gap-1 rounded-md px-2 text-xs font-medium whitespace-nowrap tabular-nums",
        TONES[tone],
      )}
    >
      {Icon && <Icon aria-hidden className="size-3.5" />}
      {children ?? label}
    </span>
  );
}
