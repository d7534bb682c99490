import clsx from "clsx";
import { ArrowRight } from "lucide-react";
import type { ReactNode } from "react";
import type { State } from "@/lib/core/gate/lifecycle";
import { groupDigits } from "@/lib/core/text/words";
import type { LifecycleCounts } from "@/lib/features/posture/lifecycle";
import { STATE_LOOKS } from "../action/state";
import { TONES } from "../ui/badge";
import { Link } from "../ui/link";
import { Section } from "../ui/page";

type Stage = State | "proposed";

/** `next` lists the stages that the one before leads to. */
const LANES: { name: string; stages: Stage[]; next: Stage[] }[] = [
  { name: "Execution", stages: ["proposed", "released", "settled"], next: ["released", "settled"] },
  { name: "Hold and rollback", stages: ["held", "approved", "reversing"], next: ["approved"] },
  {
    name: "Terminal states",
    stages: ["blocked", "rejected", "expired", "cancelled", "failed", "unknown", "undone"],
    next: [],
  },
];

interface Counted {
  stage: Stage;
  count: number;
  follows: boolean;
  href: string;
}

function Count({ stage, count, follows, href }: Counted): ReactNode {
  const { label, tone } =
    stage === "proposed" ? { label: "Proposed", tone: "neutral" as const } : STATE_LOOKS[stage];
  return (
    <li className="relative">
      {follows && (
        <ArrowRight aria-hidden className="absolute top-1/2 -left-4 size-4 -translate-y-1/2 text-muted" />
      )}
      <Link
        href={href}
        className={clsx(
          "block rounded-lg px-2.5 py-2 ring-inset hover:ring-1 hover:ring-edge",
          count > 0 ? TONES[tone] : "text-muted ring-1 ring-line",
        )}
      >
        <span className={clsx("block text-lg leading-6 tabular-nums", count > 0 && "font-semibold")}>
          {groupDigits(count)}
        </span>{" "}
        <span className="block text-xs whitespace-nowrap">{label}</span>
      </Link>
    </li>
  );
}

export function Lifecycle({
  counts: { since, open, states },
  agent,
}: {
  counts: LifecycleCounts;
  agent?: string;
}): ReactNode {
  const all = { ...states, proposed: Object.values(states).reduce((sum, count) => sum + count, 0) };
  const inHistory = (stage: Stage): string =>
    `/history?${new URLSearchParams({
      ...(agent && { agent }),
      ...(stage !== "proposed" && { outcome: stage }),
      ...(!open.includes(stage as State) && { from: since }),
    })}`;
  return (
    <Section title="Lifecycle" lead="Where the last 24 hours’ actions stand, with any that are still open.">
      <div className="panel divide-y">
        {LANES.map(({ name, stages, next }) => (
          <div key={name} className="grid grid-cols-1 gap-2 p-4">
            <h3 className="text-xs font-medium text-muted">{name}</h3>
            <ul
              aria-label={name}
              className={clsx(
                "grid grid-cols-3 gap-x-4 gap-y-2",
                stages.length > 3 && "sm:grid-cols-4 lg:grid-cols-7",
              )}
            >
              {stages.map((stage) => (
                <Count
                  key={stage}
                  stage={stage}
                  count={all[stage]}
                  follows={next.includes(stage)}
                  href={inHistory(stage)}
                />
              ))}
            </ul>
          </div>
        ))}
      </div>
    </Section>
  );
}
