"use client";

import { useLinkStatus } from "next/link";
import type { ReactNode } from "react";

/** Inside a positioned link: shows that its page is loading, and moves nothing. */
export function PendingDot(): ReactNode {
  const { pending } = useLinkStatus();
  return (
    pending && (
      <span
        aria-hidden
        className="absolute top-1.5 right-1 size-1.5 rounded-full bg-info motion-safe:animate-pulse"
      />
    )
  );
}
