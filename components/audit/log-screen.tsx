"use client";

import clsx from "clsx";
import { useState, type ReactNode } from "react";
import { verifyLog } from "@/app/_actions/audit";
import { countOf } from "@/lib/core/text/words";
import type { LogStatus } from "@/lib/features/audit/status";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { TONES } from "../ui/badge";
import { Button } from "../ui/button";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { CONDITIONS, useLogStatus } from "./condition";
import { RestartSheet } from "./log-sheets";
import { VerifyYourself } from "./verify-yourself";
import { Witnesses } from "./witnesses";

function LogSummary({ status, stale }: { status: LogStatus; stale: boolean }): ReactNode {
  const { condition, checkpoint, lastPass, checked, log, startedAt } = status;
  const { label, tone, icon: Icon, meaning } = CONDITIONS[condition];
  const verifying = useAct(verifyLog);
  const facts = {
    Sealed: checkpoint && countOf(checkpoint.size, "record"),
    "Last signed": checkpoint?.signedAt && <RelativeTime at={checkpoint.signedAt} />,
    "Last full check": lastPass && (
      <>
        {countOf(lastPass.records, "record")}, <RelativeTime at={lastPass.at} />
      </>
    ),
    "Checked so far": checkpoint && checked !== null && countOf(checked, "record"),
    [`Started again as log ${log}`]: log > 1 && startedAt && <RelativeTime at={startedAt} />,
  };
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <section aria-label="State of the log" className="panel grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap items-center gap-3">
        <div className="flex grow basis-64 gap-3">
          <Icon aria-hidden className={clsx("size-10 shrink-0 rounded-lg p-2", TONES[tone])} />
          <div role="status">
            <h2 className="text-base font-semibold">{label}</h2>
            <p className="text-muted">{meaning}</p>
          </div>
        </div>
        <Button className="max-sm:grow" disabled={verifying.pending} onClick={() => verifying.run()}>
          {verifying.pending ? "Verifying…" : "Verify now"}
        </Button>
      </div>
      <ErrorNotice
        message={
          verifying.error ?? (stale ? "The console is not answering, so this may be out of date." : undefined)
        }
      />
      {known.length > 0 && (
        <dl className="grid grid-cols-2 gap-x-8 gap-y-2 border-t pt-3 sm:flex sm:flex-wrap">
          {known.map(([name, value]) => (
            <div key={name}>
              <dt className="text-xs text-muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}

function Findings({ findings }: Pick<LogStatus, "findings">): ReactNode {
  const { may } = useConsole();
  const [restarting, setRestarting] = useState(false);
  return (
    <Section
      title="What was found"
      lead="Find out who has had access to the database. These stay until an admin starts a new log."
    >
      <ul className="panel divide-y">
        {findings.map(({ key, message, at }) => (
          <li key={key} className="flex flex-wrap justify-between gap-x-4 px-4 py-3">
            <span className="font-medium">{message}</span>
            <span className="text-muted">
              <RelativeTime at={at} />
            </span>
          </li>
        ))}
      </ul>
      {may("manage") && (
        <Button size="small" className="justify-self-start" onClick={() => setRestarting(true)}>
          Start a new log
        </Button>
      )}
      {restarting && <RestartSheet onClose={() => setRestarting(false)} />}
    </Section>
  );
}

export function LogScreen({ initial }: { initial: LogStatus }): ReactNode {
  const { data: status = initial, isError } = useLogStatus(initial);
  return (
    <>
      <LogSummary status={status} stale={isError} />
      {status.findings.length > 0 && <Findings findings={status.findings} />}
      <VerifyYourself status={status} />
      <Witnesses witnesses={status.witnesses} />
    </>
  );
}
