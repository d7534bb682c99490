"use client";

import type { ReactNode } from "react";
import type { ProfileRow } from "@/lib/profiles/list-hosts";
import { useConsole } from "../live/console-provider";
import { Badge } from "../ui/badge";
import { Notice } from "../ui/notice";
import { PageHeader } from "../ui/page";
import { Tabs } from "../ui/tabs";
import { RelativeTime } from "../ui/time";

export function StagedHeader({ view }: { view: "review" | "decided" | "versions" }): ReactNode {
  const { staged } = useConsole().status;
  const count = staged > 0 && <Badge>{staged.toLocaleString("en")}</Badge>;
  const tabs = {
    review: { label: "To review", href: "/staged", extra: count },
    decided: { label: "Decided", href: "/staged?show=decided" },
    versions: { label: "Versions", href: "/staged/versions" },
  };
  return (
    <>
      <PageHeader title="Staged writes" />
      <Tabs label="Staged writes" tabs={tabs} view={view} />
    </>
  );
}

/** What makes the list less than the whole truth. */
export function ProfileNotices({ profiles }: { profiles: ProfileRow[] }): ReactNode {
  const offline = new Map(
    profiles.filter(({ online }) => !online).map(({ host, lastSeenAt }) => [host, lastSeenAt]),
  );
  return (
    <div className="mb-3 grid grid-cols-1 gap-2 empty:hidden">
      {[...offline].map(([host, lastSeenAt]) => (
        <Notice key={host} tone="warn">
          The companion on {host} is offline
          {lastSeenAt && (
            <>
              , last seen <RelativeTime at={lastSeenAt} />
            </>
          )}
          . This list may be out of date, and decisions wait for it.
        </Notice>
      ))}
      {profiles.flatMap(({ id, agent, ungated, problems }) =>
        [
          ...(ungated.length > 0
            ? [
                `Its ${ungated.join(" and ")} writes are not staged, because write_approval is off in its config.`,
              ]
            : []),
          ...problems,
        ].map((problem, index) => (
          <Notice key={`${id} ${index}`}>
            <strong className="font-medium">{agent}:</strong> {problem}
          </Notice>
        )),
      )}
    </div>
  );
}
