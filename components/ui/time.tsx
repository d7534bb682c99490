"use client";

import type { ReactNode } from "react";
import { useNow } from "../live/console-provider";
import { relativeTime } from "./format";
import { useHydrated } from "./use-hydrated";

const LOCAL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** The server does not know the reader's zone, so it writes UTC. */
function useExact(at: string): string {
  return useHydrated() ? LOCAL.format(new Date(at)) : `${at.slice(0, 19).replace("T", " ")} UTC`;
}

export function RelativeTime({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={useExact(at)} className="whitespace-nowrap">
      {relativeTime(Date.parse(at), useNow())}
    </time>
  );
}

export function ExactTime({ at }: { at: string }): ReactNode {
  return <time dateTime={at}>{useExact(at)}</time>;
}
