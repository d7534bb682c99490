import type { ComponentProps, ReactNode } from "react";

interface Props extends Pick<ComponentProps<"input">, "checked" | "disabled" | "aria-label"> {
  onTick(checked: boolean): void;
  children: ReactNode;
}

export function TickBox({ onTick, children, ...input }: Props): ReactNode {
  return (
    <label className="flex min-h-11 items-center gap-3 rounded-lg border bg-sunken/60 px-3 py-1.5 font-medium">
      <input
        {...input}
        type="checkbox"
        onChange={({ target }) => onTick(target.checked)}
        className="size-4 shrink-0 accent-ink"
      />
      {children}
    </label>
  );
}
