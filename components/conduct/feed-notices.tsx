import type { ReactNode } from "react";
import type { FeedRow } from "@/lib/features/conduct/overview";
import { Notice } from "../ui/notice";
import { RelativeTime } from "../ui/time";

/** Each reason why the figures may be short of the truth. */
export function FeedNotices({ feed }: { feed: FeedRow }): ReactNode {
  const { agent, online, disconnected, auditedAt, problems } = feed;
  if (disconnected) return null;
  return (
    <>
      {online && !auditedAt && (
        <Notice tone="info">The history of {agent} is being audited for the first time.</Notice>
      )}
      {!online && (
        <Notice>
          The companion of {agent} is offline, so newer sessions are missing.{" "}
          {auditedAt && (
            <>
              Its last audit was <RelativeTime at={auditedAt} />.
            </>
          )}
        </Notice>
      )}
      {problems.length > 0 && (
        <Notice tone="warn">
          <p className="font-medium">Some of the history of {agent} may be missing here</p>
          <ul className="mt-1 grid grid-cols-1 gap-1">
            {problems.map(({ path, reason }, index) => (
              <li key={index}>
                <code className="text-[13px]">{path}</code>: {reason}
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
