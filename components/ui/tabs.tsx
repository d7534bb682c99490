import clsx from "clsx";
import Link from "next/link";
import type { ReactNode } from "react";
import { PendingDot } from "./pending-dot";

export interface Tab {
  label: string;
  href: string;
  current: boolean;
  extra?: ReactNode;
}

/** Links, so that the choice lives in the address. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  return (
    <nav aria-label={label} className="mb-4 flex gap-1 overflow-x-auto border-b">
      {tabs.map(({ label, href, current, extra }) => (
        <Link
          key={href}
          href={href}
          prefetch={false}
          aria-current={current ? "page" : undefined}
          className={clsx(
            "relative flex h-11 shrink-0 items-center gap-1.5 border-b-2 px-2.5 font-medium whitespace-nowrap -outline-offset-2 md:h-10",
            current ? "border-ink" : "border-[transparent] text-muted hover:text-ink",
          )}
        >
          {label}
          {extra}
          <PendingDot />
        </Link>
      ))}
    </nav>
  );
}
