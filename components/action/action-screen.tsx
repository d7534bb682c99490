"use client";

import Link from "next/link";
import type { ReactNode } from "react";
import { allowAskingAgain } from "@/app/_actions/gate";
import type { ActionCard } from "@/lib/features/history/card";
import type { Receipt } from "@/lib/features/history/receipt";
import { SessionLink } from "../history/session-link";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { BackLink } from "../ui/back-link";
import { Button } from "../ui/button";
import { plural } from "../ui/format";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { Card } from "./card";
import { Path } from "./path";

const CONTEXTS = {
  interactive: "A person is present",
  cron: "Scheduled job",
  single_query: "Single query",
  unattended: "Unattended run",
};

function Repeats({ card }: { card: ActionCard }): ReactNode {
  const lifting = useAct(allowAskingAgain);
  if (!card.stopsRepeatsUntil && card.repeats === 0) return null;
  return (
    <div className="panel mt-3 flex flex-wrap items-center justify-between gap-3 p-4">
      <p>
        {card.repeats > 0 && `The agent asked again ${plural(card.repeats, "time")}, and was refused. `}
        {card.stopsRepeatsUntil && (
          <>
            Repeats are refused without asking anyone; that ends <RelativeTime at={card.stopsRepeatsUntil} />.
          </>
        )}
      </p>
      {card.stopsRepeatsUntil && card.mayLift && (
        <Button size="small" disabled={lifting.pending} onClick={() => lifting.run(card.id)}>
          Let the agent ask again
        </Button>
      )}
      <ErrorNotice message={lifting.error} />
    </div>
  );
}

function Details({ card }: { card: ActionCard }): ReactNode {
  const rows: [string, ReactNode][] = [
    ["Agent", card.agent],
    ["Session", card.session && <SessionLink key="session" session={card.session} />],
    ["Context", card.context ? CONTEXTS[card.context] : "Not given"],
    ["Policy", `Version ${card.policyVersion}`],
    ["Deciding rule", <code key="rule">{card.rule}</code>],
    [
      "Follows",
      card.rejectionId && (
        <Link key="rejection" href={`/actions/${card.rejectionId}`} className="link">
          An earlier rejection
        </Link>
      ),
    ],
    ["Id", <code key="id">{card.id}</code>],
  ];
  return (
    <dl className="panel grid grid-cols-[6.5rem_1fr] gap-x-3 gap-y-2 p-4 [&_code]:text-[13px]">
      {rows
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name} className="contents">
            <dt className="text-muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function ActionScreen({ initial }: { initial: Receipt }): ReactNode {
  const { card, steps } = useLive("receipt", initial, { id: initial.card.id });
  const [href, place] = initial.card.state === "held" ? ["/", "Inbox"] : ["/history", "History"];
  return (
    <>
      <BackLink href={href}>{place}</BackLink>
      <Card card={card} alone />
      <Repeats card={card} />
      <Section title="Path">
        <Path card={card} steps={steps} />
      </Section>
      <Section title="Details">
        <Details card={card} />
      </Section>
    </>
  );
}
