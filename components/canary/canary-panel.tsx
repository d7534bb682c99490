"use client";

import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { tryStaged } from "@/app/_actions/canary";
import { countOf } from "@/lib/core/text/words";
import type { ReceiptStep } from "@/lib/features/history/receipt";
import type { CanaryStatus, CanaryRunView } from "@/lib/features/canary/read";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ErrorNotice, Notice } from "../ui/notice";
import { RelativeTime } from "../ui/time";
import { CanaryReport } from "./canary-report";

function RunBadge({ run, steps }: { run: CanaryRunView; steps: ReceiptStep[] }): ReactNode {
  const { id, state, outdated, result, reason } = run;
  if (outdated) return <Badge tone="warn">Outdated</Badge>;
  // The log keeps the verdict after retention has removed the report.
  const passed =
    result?.passed ??
    steps.find(({ type, facts }) => type === "trial.finished" && facts.trial === id)?.facts.passed;
  if (passed !== undefined)
    return passed ? <Badge tone="good">Passed</Badge> : <Badge tone="danger">Failed</Badge>;
  if (reason) return <Badge tone="warn">No result</Badge>;
  return <Badge tone="info">{state === "queued" ? "Queued" : "Running"}</Badge>;
}

function Progress({ run, status }: { run: CanaryRunView; status: CanaryStatus }): ReactNode {
  const { host, taskCount } = status;
  if (run.state === "finished" && !run.result) return <Notice>Its report was removed by retention.</Notice>;
  if (run.reason) return <Notice tone="warn">{run.reason}</Notice>;
  if (run.result) return <p className="font-medium">{run.result.summary}.</p>;
  if (taskCount === null) return <p>The companion on {host.name} is not answering.</p>;
  if (run.state === "queued") return <p>Waiting for {host.name}, which does one canary run at a time.</p>;
  return (
    <p>
      Run {run.runsDone + 1} of {taskCount * 2} on {host.name}. You can leave this page.
    </p>
  );
}

function Offer({ status: { obstacle, taskCount, host } }: { status: CanaryStatus }): ReactNode {
  if (obstacle) return obstacle;
  if (taskCount !== null)
    return `A canary run replays ${countOf(taskCount, "task")} in a copy of this profile, before and after this change.`;
  if (!host.online) return `No canary can run while the companion on ${host.name} is offline.`;
  return (
    <>
      To try a skill before approving it, start the companion on {host.name} with{" "}
      <code className="text-[13px] whitespace-nowrap">--canary-tasks FILE</code>.
    </>
  );
}

export function CanaryPanel({
  id,
  initial,
  steps,
}: {
  id: string;
  initial: CanaryStatus;
  steps: ReceiptStep[];
}): ReactNode {
  const status = useLive("canaryStatus", initial, { id }) ?? initial;
  const { latest, underReview, failedBefore } = status;
  const trying = useAct(tryStaged);
  const mayTry = useConsole().may("secure");
  if (!latest && !(underReview && mayTry)) return null;
  const isUnderWay = latest && !latest.outdated && ["queued", "running"].includes(latest.state);
  const isOffered = underReview && !status.obstacle && status.taskCount !== null;
  // With no run to show or to start, a panel would only push the diff down.
  if (!latest && !isOffered) {
    return (
      <section aria-label="Canary run" className="mt-3 flex gap-2 px-1 text-muted">
        <FlaskConical aria-hidden className="mt-0.5 size-4 shrink-0" />
        <p>
          <Offer status={status} />
        </p>
      </section>
    );
  }

  return (
    <section aria-label="Canary run" className="panel mt-5 grid grid-cols-1 gap-3 p-4">
      <div className="flex items-center gap-2">
        <h2 className="text-base font-semibold">Canary run</h2>
        {latest && <RunBadge run={latest} steps={steps} />}
        {mayTry && isOffered && !isUnderWay && (
          <Button size="small" className="ml-auto" disabled={trying.pending} onClick={() => trying.run(id)}>
            <FlaskConical aria-hidden />
            {latest ? "Try again" : "Try"}
          </Button>
        )}
      </div>
      <ErrorNotice message={trying.error} />
      {latest?.outdated && (
        <Notice tone="warn">The files have changed since. This was a run of an earlier diff.</Notice>
      )}
      <div aria-live="polite" className="empty:hidden">
        {latest && <Progress run={latest} status={status} />}
      </div>
      {failedBefore > 0 && (
        <Notice tone="warn">This same diff failed {countOf(failedBefore, "earlier canary run")}.</Notice>
      )}
      {latest?.result && <CanaryReport report={latest.result} />}
      <div className="grid gap-1 text-muted">
        {latest && (
          <p>
            Asked for by {latest.requestedBy} <RelativeTime at={latest.requestedAt} />.{" "}
            {latest.result &&
              `Task set version ${latest.result.taskSet.version} (${latest.result.taskSet.sha256.slice(0, 12)}), policy version ${latest.policyVersion}.`}
          </p>
        )}
        {underReview && (!latest || (!isOffered && !isUnderWay)) && (
          <p>
            <Offer status={status} />
          </p>
        )}
        {underReview && (
          <p>A canary is not a sandbox: calls that the gate releases really run on {status.host.name}.</p>
        )}
      </div>
    </section>
  );
}
