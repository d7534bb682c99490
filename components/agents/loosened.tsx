"use client";

import { TrendingDown } from "lucide-react";
import type { ReactNode } from "react";
import { review } from "@/app/_actions/posture";
import type { ProfileView } from "@/lib/features/posture/read";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Link } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";

export function Loosened({ profile: { id, loosenings, reviewed } }: { profile: ProfileView }): ReactNode {
  const { may } = useConsole();
  const reviewing = useAct(review);
  const seen = loosenings.map((loosening) => loosening.id);
  const lead = reviewed ? (
    <>
      Reviewed by {reviewed.by} <RelativeTime at={reviewed.at} />.
    </>
  ) : (
    "Not reviewed yet, so this counts from its first report."
  );
  const mark = may("secure") && (
    <Button size="small" disabled={reviewing.pending} onClick={() => reviewing.run(id, seen)}>
      Mark reviewed
    </Button>
  );
  return (
    <Section title="Loosened since the last review" lead={lead} action={mark}>
      <ErrorNotice message={reviewing.error} />
      {loosenings.length === 0 ? (
        <p className="panel px-4 py-3 text-muted">Nothing has loosened.</p>
      ) : (
        <ul className="panel divide-y">
          {loosenings.map(({ id, what, outside, actionId, at, times }) => (
            <li key={id} className="flex gap-3 px-4 py-3">
              <TrendingDown aria-hidden className="mt-0.5 size-4 shrink-0 text-danger" />
              <div className="min-w-0">
                <p className="font-medium">{what}</p>
                <p className="flex flex-wrap gap-x-3 text-muted">
                  <span>
                    {outside ? "Outside the console" : "From the console"}, <RelativeTime at={at} />
                    {times > 1 && `, ${times} times in all`}
                  </span>
                  {actionId && (
                    <Link href={`/actions/${actionId}`} className="link">
                      The action that did it
                    </Link>
                  )}
                </p>
              </div>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
