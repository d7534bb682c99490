import clsx from "clsx";
import type { ComponentProps, ReactNode } from "react";

const LOOKS = {
  plain: "border border-edge/60 bg-surface text-ink hover:bg-sunken",
  solid: "bg-ink text-surface hover:bg-muted",
  danger: "bg-danger text-surface hover:brightness-110",
  quiet: "text-muted hover:bg-sunken hover:text-ink",
};

const SIZES = {
  small: "min-h-9 px-3 md:min-h-8",
  medium: "min-h-11 px-4 md:min-h-9",
  thumb: "min-h-12 px-4 text-base md:min-h-10 md:text-sm",
};

export interface ButtonStyle {
  look?: keyof typeof LOOKS;
  size?: keyof typeof SIZES;
}

export function buttonClass({ look = "plain", size = "medium" }: ButtonStyle = {}): string {
  return clsx(
    "inline-flex shrink-0 touch-manipulation items-center justify-center gap-1.5 rounded-lg font-medium transition-colors select-none disabled:opacity-50 [&>svg]:size-4 [&>svg]:shrink-0",
    LOOKS[look],
    SIZES[size],
  );
}

export function Button({
  look,
  size,
  className,
  ...props
}: ButtonStyle & ComponentProps<"button">): ReactNode {
  return <button type="button" {...props} className={clsx(buttonClass({ look, size }), className)} />;
}
