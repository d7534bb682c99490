import type { ReactNode } from "react";
import type { AffectedSession, Effect, IncidentAssessment, SeenCall } from "@/lib/core/api/incidents";
import { countOf } from "@/lib/core/text/words";
import { SessionLink } from "../history/session-link";
import { Badge } from "../ui/badge";
import { Disclosure } from "../ui/disclosure";
import { RelativeTime } from "../ui/time";
import { CallLink, EmptyPanel } from "./parts";

const HOW: Record<AffectedSession["how"], string> = {
  tool: "viewed the skill",
  files: "read or ran its files",
  command: "loaded it by a command",
  cron: "ran it as a cron job",
  reported: "loaded it, by Hermes’s webhook",
};

/** The gravest first. */
const EFFECT_WORDS: Record<Effect, { label: string; lasting?: string }> = {
  credential: { label: "Credential", lasting: "Credentials to rotate" },
  message: { label: "Message", lasting: "Messages sent" },
  sent: { label: "Sent", lasting: "Data sent" },
  push: { label: "Push", lasting: "Pushes and releases" },
  install: { label: "Install", lasting: "Installs" },
  lasting: { label: "No undo", lasting: "Other changes with no undo" },
  ran: { label: "Ran" },
};

const isUndone = ({ state, partlyUndone }: SeenCall): boolean => state === "undone" && !partlyUndone;

function Session({
  session: { agent, session, how, loadedAt, lastSeenAt, live, subagents = [], calls },
}: {
  session: AffectedSession;
}): ReactNode {
  return (
    <Disclosure
      row={
        <span className="flex min-w-0 grow flex-wrap items-center gap-x-2 gap-y-1">
          <span className="min-w-0 grow basis-56">
            <code className="block text-[13px] font-medium">{session ?? "No session named"}</code>
            <span className="text-xs text-muted">
              {agent} · {HOW[how]} {loadedAt && <RelativeTime at={loadedAt} />}
            </span>
          </span>
          {live && <Badge tone="warn">Live</Badge>}
          <Badge>{countOf(calls.length, "call")}</Badge>
        </span>
      }
    >
      {calls.length === 0 && <p className="text-muted">No call of it that changes anything was found.</p>}
      {calls.map((call) => (
        <div key={call.id} className="flex items-start justify-between gap-3">
          <span className="grid min-w-0 justify-items-start">
            <CallLink call={call} />
            {call.subagent && <span className="text-xs text-muted">By its subagent {call.subagent}</span>}
          </span>
          <Badge tone={call.effect === "ran" || isUndone(call) ? "neutral" : "warn"}>
            {call.partlyUndone
              ? "Partly undone"
              : isUndone(call)
                ? "Undone"
                : EFFECT_WORDS[call.effect].label}
          </Badge>
        </div>
      ))}
      {subagents.length > 0 && <p className="text-muted">Its subagents: {subagents.join(", ")}</p>}
      {session && (
        <p className="text-muted">
          Last seen <RelativeTime at={lastSeenAt} />. Its timeline:{" "}
          <SessionLink session={session} agent={agent} />
        </p>
      )}
    </Disclosure>
  );
}

export function SessionList({ sessions }: { sessions: AffectedSession[] }): ReactNode {
  return (
    <div className="panel divide-y">
      {sessions.map((session) => (
        <Session key={`${session.agent} ${session.session}`} session={session} />
      ))}
    </div>
  );
}

/** What those sessions did that no rollback takes back. A call that failed may still have got that far. */
export function StaysDone({
  assessment: { sessions, limits },
}: {
  assessment: IncidentAssessment;
}): ReactNode {
  const calls = [
    ...new Map(sessions.flatMap((session) => session.calls).map((call) => [call.id, call])).values(),
  ];
  const groups = Object.entries(EFFECT_WORDS)
    .map(([effect, { lasting }]) => ({
      lasting,
      found: calls.filter((call) => call.effect === effect && !isUndone(call)),
    }))
    .filter(({ lasting, found }) => lasting && found.length > 0);
  if (groups.length === 0)
    return (
      <EmptyPanel>
        {limits.length > 0
          ? "No message, install, push or read of a credential was found, but the search was not complete."
          : "The gate saw no message, install, push or read of a credential in those sessions."}
      </EmptyPanel>
    );
  return (
    <dl className="panel divide-y">
      {groups.map(({ lasting, found }) => (
        <div key={lasting} className="grid grid-cols-1 gap-1 px-4 py-2.5">
          <dt className="text-xs text-muted">{lasting}</dt>
          {found.map((call) => (
            <dd key={call.id} className="flex">
              <CallLink call={call} />
            </dd>
          ))}
        </div>
      ))}
    </dl>
  );
}
