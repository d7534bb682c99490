"use client";

import { FlaskConical, HardDrive, WifiOff } from "lucide-react";
import type { ReactNode } from "react";
import { leave } from "../entry/leave";
import { useConsole } from "../live/console-provider";
import { useStorageFault } from "../live/use-storage-fault";
import { ROLE_NAMES } from "../settings/role-names";
import { Link } from "../ui/link";
import { Logo } from "../ui/logo";
import { FreezeButton } from "./freeze";
import { FrozenBanner } from "./frozen-banner";
import { Navigation } from "./navigation";

function DemoLabel(): ReactNode {
  if (!useConsole().status.demo) return null;
  return (
    <p className="mb-3 flex gap-2 rounded-lg bg-info-soft px-3 py-1.5 text-xs text-info">
      <FlaskConical aria-hidden className="mt-px size-3.5 shrink-0" />
      <span className="grow">Demo: the agent is simulated, and changes only example data.</span>
      <button type="button" className="link -my-1.5 shrink-0 font-medium" onClick={leave}>
        Switch role
      </button>
    </p>
  );
}

/** Being offline comes and goes, so its notice floats and moves no card. */
function OutageNotice(): ReactNode {
  const { offline } = useConsole();
  const fault = useStorageFault();
  if (fault) {
    return (
      <p role="alert" className="mb-3 flex gap-2 rounded-lg bg-danger-soft px-3 py-2 text-danger">
        <HardDrive aria-hidden className="mt-0.5 size-4 shrink-0" />
        {fault}
        {offline && " What you see may be out of date."}
      </p>
    );
  }
  return (
    <div
      role="status"
      className="pointer-events-none fixed inset-x-0 top-16 z-30 flex justify-center px-4 md:top-4"
    >
      {offline && (
        <p className="flex items-center gap-2 rounded-lg bg-ink px-3 py-2 text-surface shadow-lg">
          <WifiOff aria-hidden className="size-4 shrink-0" />
          Cannot reach the console. What you see may be out of date.
        </p>
      )}
    </div>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const { me } = useConsole();
  return (
    <div className="md:pl-56">
      <a
        href="#main"
        className="fixed -top-20 left-2 z-40 rounded-lg bg-ink px-3 py-2 text-surface focus:top-2"
      >
        Skip to content
      </a>
      <header className="sticky top-0 z-20 flex h-14 items-center justify-between gap-3 border-b bg-surface px-4 md:fixed md:left-0 md:h-dvh md:w-56 md:flex-col md:items-stretch md:border-r md:border-b-0 md:p-3">
        <Link href="/" className="flex rounded-md md:px-2 md:py-2">
          <Logo />
        </Link>
        <Navigation />
        <FreezeButton />
        <Link href="/settings" className="group hidden border-t px-2 pt-3 md:block">
          <span className="block truncate font-medium group-hover:underline">{me.name}</span>
          <span className="text-xs text-muted">{ROLE_NAMES[me.role]}</span>
        </Link>
      </header>
      <main id="main" className="mx-auto max-w-4xl px-3 pt-3 pb-[calc(var(--tab-bar)+2rem)] sm:px-6 md:pt-6">
        <OutageNotice />
        <DemoLabel />
        <FrozenBanner />
        {children}
      </main>
    </div>
  );
}
