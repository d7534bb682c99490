"use client";

import type { ReactNode } from "react";
import { allowAskingAgain } from "@/app/_actions/gate";
import type { ActionCard } from "@/lib/actions/card";
import { describeDecision } from "@/lib/core/history/decision";
import { countOf } from "@/lib/core/text/words";
import type { FullReceipt } from "@/lib/features/history/receipt";
import { ReceiptDownload } from "../audit/receipt-download";
import { FactList, type Fact } from "../history/fact-list";
import { RollbackItems } from "../history/rollback-row";
import { SessionLink } from "../history/session-link";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { useBelongsTo } from "../shell/place";
import { BackLink } from "../ui/back-link";
import { Button } from "../ui/button";
import { TextLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { Card } from "./card";
import { isEmptied, Path } from "./path";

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
        {card.repeats > 0 && `The agent asked again ${countOf(card.repeats, "time")}, and was refused. `}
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

function receiptFacts({ card, row, steps }: FullReceipt): Fact[] {
  const { agent, session, parentSession, deciderKind, deciderId } = row;
  const link = (href: string, label: string): ReactNode => <TextLink href={href}>{label}</TextLink>;
  return [
    ["Agent", agent],
    ["Session", session && <SessionLink key="session" session={session} agent={agent} />],
    [
      "Subagent of",
      parentSession ? (
        <SessionLink key="parent" session={parentSession} agent={agent} />
      ) : (
        parentSession === "" && "A session that is not known"
      ),
    ],
    [
      "Context",
      card.context ? CONTEXTS[card.context] : card.kind === "tool_call" && !isEmptied(steps) && "Not given",
    ],
    [
      "Decision",
      <span key="decision" className="block first-letter:uppercase">
        {describeDecision(row)}
      </span>,
    ],
    ["Grant", deciderKind === "grant" && link(`/history?grant=${deciderId}`, "All that this grant released")],
    ["Policy", `Version ${card.policyVersion}`],
    ["Deciding rule", <code key="rule">{card.rule}</code>],
    ["Follows", card.rejectionId && link(`/actions/${card.rejectionId}`, "An earlier rejection")],
    ["Id", <code key="id">{card.id}</code>],
  ];
}

export function ActionScreen({ initial }: { initial: FullReceipt }): ReactNode {
  const receipt = useLive("receipt", initial, { id: initial.card.id });
  const { card, steps, rollbacks } = receipt;
  const [href, place] = initial.card.state === "held" ? ["/", "Inbox"] : ["/history", "History"];
  useBelongsTo(href);
  return (
    <>
      <BackLink href={href}>{place}</BackLink>
      <Card card={card} alone emptied={isEmptied(steps)} />
      <Repeats card={card} />
      {rollbacks.length > 0 && (
        <Section title="Rollbacks">
          <RollbackItems rollbacks={rollbacks} />
        </Section>
      )}
      <Section title="Path">
        <Path card={card} steps={steps} />
      </Section>
      <Section title="Details" action={<ReceiptDownload actionId={card.id} />}>
        <FactList facts={receiptFacts(receipt)} />
      </Section>
    </>
  );
}
