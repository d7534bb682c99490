"use client";

import { useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import { replay, save } from "@/app/_actions/policy";
import type { Verdict } from "@/lib/core/gate/lifecycle";
import { countOf } from "@/lib/core/text/words";
import type { PolicyOverview } from "@/lib/features/policy/read";
import type { PolicyReplay } from "@/lib/features/policy/replay";
import { READ_ONCE } from "../live/queries";
import { useAct } from "../live/use-act";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { PolicyDiff } from "./policy-diff";
import { Field, Form } from "../ui/form";
import { ErrorNotice, Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";

const VERDICTS: Record<Verdict, { label: string; tone: Tone }> = {
  allow: { label: "Released", tone: "good" },
  hold: { label: "Held", tone: "warn" },
  block: { label: "Blocked", tone: "danger" },
};

const becomes = <ArrowRight role="img" aria-label="becomes" className="size-3.5 shrink-0 text-muted" />;

function ReplayResult({
  result: { replayed, before, after, changed, loosened, changes, needRecord, needEvidence },
}: {
  result: PolicyReplay;
}): ReactNode {
  if (replayed === 0) return <Notice>There are no calls to replay yet.</Notice>;
  return (
    <>
      <Notice tone={loosened > 0 ? "warn" : "neutral"}>
        {changed === 0 ? "None" : changed} of the last {countOf(replayed, "call")} would get another verdict
        {loosened > 0 && `, and ${loosened} of those a looser one`}.
      </Notice>
      <dl className="grid grid-cols-3 gap-2">
        {(Object.keys(VERDICTS) as Verdict[]).map((verdict) => (
          <div key={verdict} className="rounded-lg border px-3 py-2">
            <dt className="text-xs text-muted">{VERDICTS[verdict].label}</dt>
            <dd className="flex flex-wrap items-center gap-x-1.5 text-base font-medium tabular-nums">
              {before[verdict]} {becomes} {after[verdict]}
            </dd>
          </div>
        ))}
      </dl>
      <ul aria-label="Calls with another verdict" className="divide-y rounded-lg border empty:hidden">
        {changes.map(({ id, headline, agent, from, to, why, calls }) => (
          <li key={id} className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1 px-3 py-2">
            <div className="min-w-0 grow basis-56">
              <a href={`/actions/${id}`} target="_blank" className="font-medium hover:underline">
                {headline}
              </a>
              <p className="text-xs text-muted">
                {[agent, calls > 1 && countOf(calls, "call"), why].filter(Boolean).join(" · ")}
              </p>
            </div>
            <span className="flex items-center gap-1.5">
              <Badge {...VERDICTS[from]} /> {becomes} <Badge {...VERDICTS[to]} />
            </span>
          </li>
        ))}
      </ul>
      <p className="text-xs text-muted">
        The replay leaves out rate limits, freezes, earlier rejections, grants and the reviewing model.
        {needRecord > 0 &&
          ` It counts ${countOf(needRecord, "call")} as held for want of the record that a score needs.`}
        {needEvidence > 0 &&
          ` For ${countOf(needEvidence, "call")} it goes by what was found on the agent’s disk then, and cannot try the draft on those files.`}
      </p>
    </>
  );
}

interface Props {
  draft: string;
  policy: PolicyOverview;
  onClose: () => void;
  onSaved: (version: number) => void;
}

export function ReviewSheet({ draft, policy, onClose, onSaved }: Props): ReactNode {
  // What is saved replaces the version that was compared here, or nothing.
  const [base] = useState(policy);
  const saving = useAct(save, onSaved);
  const { data: replayed, isError } = useQuery({
    queryKey: ["replay", draft],
    queryFn: () => replay(draft),
    ...READ_ONCE,
  });
  return (
    <Sheet title="Review the draft" onClose={onClose} wide>
      <h3 className="font-semibold">Replayed over recent history</h3>
      {!replayed && !isError && <Notice>Replaying…</Notice>}
      <ErrorNotice
        message={
          isError
            ? "The console did not answer. Close this and try again."
            : replayed?.ok === false
              ? replayed.message
              : undefined
        }
      />
      {replayed?.ok && <ReplayResult result={replayed.value} />}
      <h3 className="font-semibold">Changes from version {base.version}</h3>
      <PolicyDiff before={base.text} after={draft} />
      <ErrorNotice message={saving.error} />
      <Form
        onSubmit={({ note = "" }) => saving.run({ text: draft, note, baseVersion: base.version })}
        className="grid items-end gap-2 border-t pt-4 sm:flex"
      >
        <Field label="Why this change (optional)" name="note" maxLength={200} autoComplete="off" />
        <Button type="submit" look="solid" disabled={!replayed?.ok || saving.pending}>
          Save as version {base.version + 1}
        </Button>
      </Form>
    </Sheet>
  );
}
