"use client";

import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { MirrorState } from "@/lib/features/mirror/status";
import { useLive } from "../live/queries";
import { Notice } from "../ui/notice";
import { RelativeTime } from "../ui/time";

/** Shows nothing unless a mirror is set. */
export function MirrorStatus({ initial }: { initial: MirrorState | null }): ReactNode {
  const mirror = useLive("mirror", initial);
  if (!mirror) return null;
  const { place, head, pushedAt, waiting, failing } = mirror;
  const queue = waiting > 0 && ` ${countOf(waiting, "change")} ${waiting === 1 ? "is" : "are"} waiting.`;
  if (failing) {
    return (
      <div className="mb-3">
        <Notice tone="danger">
          <p className="font-medium">
            The git mirror stopped <RelativeTime at={failing.since} />, and keeps trying.{queue}
          </p>
          <p>{failing.cause}</p>
        </Notice>
      </div>
    );
  }
  return (
    <p className="mb-3 flex gap-2 text-muted">
      <GitBranch aria-hidden className="mt-0.5 size-4 shrink-0" />
      <span className="min-w-0">
        {place ? `Mirrored to ${place}.` : "The git mirror is starting."}
        {head && pushedAt && (
          <>
            {" "}
            Pushed <code>{head.slice(0, 7)}</code> <RelativeTime at={pushedAt} />.
          </>
        )}
        {queue}
      </span>
    </p>
  );
}
