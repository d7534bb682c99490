"use client";

import clsx from "clsx";
import {
  Bot,
  Ellipsis,
  FileDiff,
  Footprints,
  History,
  Inbox,
  ListChecks,
  Scale,
  Settings,
  Siren,
} from "lucide-react";
import type { ReactNode } from "react";
import { useConsole } from "../live/console-provider";
import { Link } from "../ui/link";
import { MoreSheet } from "../ui/more-sheet";
import { PendingDot } from "../ui/pending-dot";
import { usePlace } from "./place";

const PLACES = [
  { href: "/", label: "Inbox", icon: Inbox },
  { href: "/staged", label: "Staged", icon: FileDiff },
  { href: "/allowlist", label: "Allowlist", icon: ListChecks, underMore: true },
  { href: "/history", label: "History", icon: History },
  { href: "/agents", label: "Agents", icon: Bot },
  { href: "/conduct", label: "Conduct", icon: Footprints, underMore: true },
  { href: "/incidents", label: "Incidents", icon: Siren, underMore: true },
  { href: "/policy", label: "Policy", icon: Scale, underMore: true },
  { href: "/settings", label: "Settings", icon: Settings, underMore: true },
];

const UNDER_MORE = PLACES.filter(({ underMore }) => underMore);

function tabClass(current: boolean): string {
  return clsx(
    "relative flex flex-1 flex-col items-center justify-center gap-0.5 text-[11px] -outline-offset-2 md:h-9 md:flex-none md:flex-row md:justify-start md:gap-2.5 md:rounded-lg md:px-2.5 md:text-sm",
    current ? "font-semibold md:bg-sunken md:font-medium" : "text-muted hover:text-ink",
  );
}

/** A tab bar under the thumb on a phone, and a sidebar at a desk. */
export function Navigation(): ReactNode {
  const place = usePlace();
  const { waiting, alerts, staged } = useConsole().status;
  const isCurrent = (href: string): boolean => place === href || place.startsWith(`${href}/`);
  return (
    <nav
      aria-label="Main"
      className="fixed inset-x-0 bottom-0 flex h-(--tab-bar) border-t bg-surface pb-[env(safe-area-inset-bottom)] md:static md:h-auto md:grow md:flex-col md:gap-0.5 md:border-0"
    >
      {PLACES.map(({ href, label, icon: Icon, underMore }) => (
        <Link
          key={href}
          href={href}
          aria-current={isCurrent(href) ? "page" : undefined}
          className={clsx(tabClass(isCurrent(href)), underMore && "max-md:hidden")}
        >
          <Icon aria-hidden className="size-5 md:size-4" />
          {label}
          {href === "/" && waiting + alerts > 0 && (
            <span className="absolute top-1 left-[calc(50%+0.375rem)] min-w-4.5 rounded-full bg-warn px-1 text-center text-[11px] leading-4.5 font-semibold whitespace-nowrap text-surface tabular-nums md:static md:ml-auto">
              {waiting + alerts}
              <span className="sr-only"> need attention</span>
            </span>
          )}
          {href === "/staged" && staged > 0 && (
            <span className="ml-auto hidden text-xs text-muted tabular-nums md:block">
              {staged.toLocaleString("en")}
              <span className="sr-only"> to review</span>
            </span>
          )}
          <PendingDot />
        </Link>
      ))}
      <MoreSheet
        title="More"
        places={UNDER_MORE}
        className={clsx(tabClass(UNDER_MORE.some(({ href }) => isCurrent(href))), "md:hidden")}
      >
        <Ellipsis aria-hidden className="size-5" />
        More
      </MoreSheet>
    </nav>
  );
}
