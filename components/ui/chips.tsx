import clsx from "clsx";
import type { ReactNode } from "react";
import { Link } from "./link";
import type { Tab } from "./tabs";

/** A filter or a choice of view, kept in the address. */
export function Chips({ label, chips }: { label: string; chips: (Tab & { current: boolean })[] }): ReactNode {
  return (
    <nav aria-label={label} className="flex flex-wrap sm:gap-1">
      {chips.map(({ label, href, current }) => (
        <Link
          key={label}
          href={href}
          scroll={false}
          aria-current={current ? "true" : undefined}
          className={clsx(
            "flex h-9 items-center rounded-full border px-2.5 text-[13px] whitespace-nowrap tabular-nums md:h-8",
            current
              ? "border-edge bg-surface font-semibold"
              : "border-[transparent] text-muted hover:text-ink",
          )}
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
