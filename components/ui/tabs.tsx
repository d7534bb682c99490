import clsx from "clsx";
import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "./link";
import { MoreSheet } from "./more-sheet";
import { PendingDot } from "./pending-dot";

export interface Tab {
  label: string;
  href: string;
  extra?: ReactNode;
  /** On a phone, where a tab scrolled out of sight would never be found. */
  underMore?: boolean;
}

type Props<View extends string> = { label: string; tabs: Record<View, Tab>; view: View };

function tabClass(current: boolean): string {
  return clsx(
    "relative flex h-11 shrink-0 items-center gap-1.5 border-b-2 px-2.5 font-medium whitespace-nowrap -outline-offset-2 md:h-10",
    current ? "border-ink" : "border-[transparent] text-muted hover:text-ink",
  );
}

/** Links, so that the choice lives in the address. */
export function Tabs<View extends string>({ label, tabs, view }: Props<View>): ReactNode {
  const all = Object.values<Tab>(tabs);
  const more = all.filter(({ underMore }) => underMore);
  const current = tabs[view];
  const chosen = current.underMore ? current : undefined;
  return (
    <nav aria-label={label} className="mb-4 flex overflow-x-auto border-b sm:gap-1">
      {all.map(({ label, href, extra, underMore }) => (
        <Link
          key={href}
          href={href}
          aria-current={href === current.href ? "page" : undefined}
          className={clsx(tabClass(href === current.href), underMore && "max-sm:hidden")}
        >
          {label}
          {extra}
          <PendingDot />
        </Link>
      ))}
      {more.length > 0 && (
        <MoreSheet title={label} places={more} className={clsx(tabClass(Boolean(chosen)), "sm:hidden")}>
          {chosen?.label ?? "More"}
          <ChevronDown aria-hidden className="-mx-0.5 size-4" />
        </MoreSheet>
      )}
    </nav>
  );
}
