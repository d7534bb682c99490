"use client";

import type { ReactNode } from "react";
import { setStart } from "@/app/_actions/incidents";
import type { SkillChange } from "@/lib/core/api/incidents";
import { countOf } from "@/lib/core/text/words";
import { SessionLink } from "../history/session-link";
import { useAct } from "../live/use-act";
import { VersionAccount } from "../staged/version-account";
import { SOURCES } from "../staged/version-sources";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Disclosure } from "../ui/disclosure";
import { TextLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { RelativeTime } from "../ui/time";
import { CallLink, EvidenceFile, type OfIncident, useMayAct } from "./parts";

const MOST_DIFFS_AT_ONCE = 3;

function filesOf({ files }: SkillChange): string {
  return files.length === 1 ? files[0]!.path : countOf(files.length, "file");
}

function Author({ change }: { change: SkillChange }): ReactNode {
  const { source, actionId, session, agent, likelyCall, hadRead } = change;
  return (
    <>
      <VersionAccount version={change} />
      {likelyCall && (
        <p>
          At about that time, a call wrote in its folder: <CallLink call={likelyCall} />
        </p>
      )}
      {(actionId || session) && (
        <p className="flex flex-wrap gap-x-4 gap-y-2">
          {actionId && (
            <TextLink href={`/actions/${actionId}`}>
              {source === "approved" ? "The approval" : "The action"}
            </TextLink>
          )}
          {session && <SessionLink session={session} agent={likelyCall ? undefined : agent} />}
        </p>
      )}
      {hadRead.length > 0 && (
        <div className="grid justify-items-start gap-1">
          <p className="text-xs text-muted">What that session had read</p>
          {hadRead.map((call) => (
            <CallLink key={call.id} call={call} />
          ))}
        </div>
      )}
    </>
  );
}

function Change({ incident, change }: OfIncident & { change: SkillChange }): ReactNode {
  const starting = useAct(setStart);
  const mayAct = useMayAct(incident);
  const { id, at, agent, source, approver, files, firstBad } = change;
  return (
    <Disclosure
      row={
        <span className="flex min-w-0 grow flex-wrap items-center gap-x-2 gap-y-1">
          <span className="min-w-0 grow basis-56">
            <code className="block text-[13px] font-medium">{filesOf(change)}</code>
            <span className="text-xs text-muted">
              <RelativeTime at={at} /> · {agent}
              {approver && ` · ${source === "approved" ? "approved by" : "by"} ${approver}`}
            </span>
          </span>
          {firstBad && <Badge tone="warn">Bad from here</Badge>}
          <Badge {...SOURCES[source]} />
        </span>
      }
    >
      <Author change={change} />
      {files.slice(0, MOST_DIFFS_AT_ONCE).map((file) => (
        <EvidenceFile key={file.id} id={incident.id} file={file.id} />
      ))}
      {files.length > MOST_DIFFS_AT_ONCE && (
        <div className="panel divide-y">
          {files.slice(MOST_DIFFS_AT_ONCE).map((file) => (
            <Disclosure key={file.id} row={<code className="min-w-0 text-[13px]">{file.path}</code>}>
              <EvidenceFile id={incident.id} file={file.id} />
            </Disclosure>
          ))}
        </div>
      )}
      {mayAct && !firstBad && (
        <Button
          size="small"
          className="justify-self-start"
          disabled={starting.pending}
          onClick={() => starting.run(incident.id, id)}
        >
          Count it as bad from here
        </Button>
      )}
      <ErrorNotice message={starting.error} />
    </Disclosure>
  );
}

export function ChangeList({ incident, changes }: OfIncident & { changes: SkillChange[] }): ReactNode {
  return (
    <div className="panel divide-y">
      {changes.map((change) => (
        <Change key={change.id} incident={incident} change={change} />
      ))}
    </div>
  );
}
