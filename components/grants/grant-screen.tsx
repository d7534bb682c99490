"use client";

import type { ReactNode } from "react";
import type { QueryResult } from "@/app/_server/queries";
import type { WireGrant } from "@/lib/core/api/grants";
import {
  CONTEXT_WORDS,
  type GrantKind,
  KIND_LIMITS,
  kindInWords,
  type GrantContext,
} from "@/lib/core/grants/scope";
import { SessionLink } from "../history/session-link";
import { useLive } from "../live/queries";
import { BackLink } from "../ui/back-link";
import { Link, TextLink } from "../ui/link";
import { PageHeader, Section } from "../ui/page";
import { ExactTime, RelativeTime } from "../ui/time";
import { GRANTS_PATH } from "./links";
import { Warnings } from "./preview";
import { GrantStatus, usesInWords } from "./grant-status";

const lines = (text: string): ReactNode =>
  text && <code className="text-[13px] whitespace-pre-wrap">{text}</code>;

const SCRIPTS_IN_WORDS: Record<string, string> = {
  reviewed: "Only content that was reviewed",
  any: "Any content",
  earlier: "Content that was reviewed, or has no risky line",
};

function termsOf(grant: WireGrant): [string, ReactNode][] {
  const source = grant.sourceId && (
    <TextLink href={`/actions/${grant.sourceId}`}>
      {grant.kind ? kindInWords(grant) : "One approved call, unchanged"}
    </TextLink>
  );
  return Object.entries({
    Covers: source ?? lines(grant.pattern ?? grant.tool),
    "Leaves out": KIND_LIMITS[grant.kind as GrantKind],
    Scripts: !grant.kind && (grant.pattern ?? grant.sourceId) && SCRIPTS_IN_WORDS[grant.scripts ?? "earlier"],
    Paths: lines(grant.paths.join("\n")),
    Hosts: lines(grant.hosts.join("\n")),
    Agent: grant.agent ?? "Every agent",
    Session: grant.session ? <SessionLink session={grant.session} /> : "Every session",
    "Applies in": grant.contexts.map((context) => CONTEXT_WORDS[context as GrantContext]).join(", "),
    Subagents: grant.subagents ? "May use it too" : "May not use it",
    Uses: usesInWords(grant),
    Expiry: <ExactTime at={grant.expiresAt} />,
    Made: (
      <>
        <ExactTime at={grant.createdAt} />, by {grant.createdBy}
      </>
    ),
    "Revoked by": grant.revokedBy,
    Reason: grant.reason,
  }).filter(([, value]) => value);
}

export function GrantScreen({ initial }: { initial: QueryResult<"grant"> }): ReactNode {
  const { grant, warnings, released } = useLive("grant", initial, { id: initial.grant.id });
  return (
    <>
      <BackLink href={GRANTS_PATH}>Grants</BackLink>
      <PageHeader title={grant.name} />
      <div className="panel grid grid-cols-1 gap-4 p-4">
        <div className="flex">
          <GrantStatus grant={grant} />
        </div>
        <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-6 gap-y-2">
          {termsOf(grant).map(([term, value]) => (
            <div key={term} className="contents">
              <dt className="text-muted">{term}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
        <Warnings warnings={warnings} />
      </div>
      <Section
        title="Calls it released"
        lead={grant.uses > released.length && `The latest ${released.length}.`}
      >
        {released.length === 0 ? (
          <p className="text-muted">None so far.</p>
        ) : (
          <ul className="panel divide-y">
            {released.map(({ id, headline, at }) => (
              <li key={id} className="flex justify-between gap-3 px-4 py-2.5">
                <Link href={`/actions/${id}`} className="link min-w-0">
                  {headline}
                </Link>
                <span className="text-muted">
                  <RelativeTime at={at} />
                </span>
              </li>
            ))}
          </ul>
        )}
      </Section>
    </>
  );
}
