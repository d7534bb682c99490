"use client";

import type { ReactNode } from "react";
import { decide } from "@/app/_actions/gate";
import type { ActionCard } from "@/lib/actions/card";
import type { Decision } from "@/lib/core/api/actions";
import { GRANT_LIMITS } from "@/lib/core/api/grants";
import { summary } from "@/lib/core/gate/summary";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Field, Form } from "../ui/form";
import { ErrorNotice, Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { WholeFlags } from "../ui/whole-flags";
import { useUndoPromise } from "../undo/undo-label";
import { CallText } from "./call-text";
import { CountdownOrState } from "./countdown";
import { ScriptLines } from "./script-lines";

const QUICK_REASONS = ["Not now", "Wrong target", "Too risky", "Explain the plan first"];
const QUICK_WRITE_REASONS = ["Not correct", "Not needed", "Too risky", "Out of date"];

export interface PendingDecision {
  decision: Decision["decision"];
  /** As it was when the sheet opened: a decision is about what was on screen then. */
  nonce: string;
  allowSameKind?: boolean;
}

export function DecisionSheet({
  card,
  intent,
  onClose,
}: {
  card: ActionCard;
  intent: PendingDecision;
  onClose: () => void;
}): ReactNode {
  const deciding = useAct(decide, onClose);
  const send = (reason?: string): void => deciding.run(card.id, { ...intent, reason });
  const approving = intent.decision === "approve";
  const undo = useUndoPromise(card);
  const staged = card.kind === "staged_write";
  const grant = intent.allowSameKind ? card.sameKind : undefined;
  const overtaken = card.state !== "held" && !deciding.pending;

  return (
    <Sheet
      title={`${approving ? "Approve" : "Reject"} this ${staged ? "write" : "action"}?`}
      onClose={onClose}
    >
      <div className="grid grid-cols-1 gap-2 rounded-lg border p-3">
        <p className="font-medium">{card.headline}</p>
        {approving && card.display && <CallText display={card.display} findings={card.findings} />}
        {approving && <ScriptLines findings={card.findings} cwd={card.cwd} />}
        <p className="flex items-center justify-between gap-2 text-muted">
          <span className="truncate">{card.agent}</span>
          <CountdownOrState card={card} />
        </p>
      </div>
      {overtaken ? (
        <>
          <Notice tone="warn">{summary(card)}</Notice>
          <Button size="thumb" onClick={onClose}>
            Back
          </Button>
        </>
      ) : (
        <fieldset disabled={deciding.pending} className="grid min-w-0 gap-4">
          <ErrorNotice message={deciding.error} />
          {approving ? (
            <>
              <p>
                <strong className="font-semibold">This {undo.label.toLowerCase()}.</strong> {undo.why}{" "}
                {staged
                  ? "The files are written exactly as shown, or not at all."
                  : "It runs once, exactly as shown."}
              </p>
              {grant && (
                <div className="grid grid-cols-1 gap-1 rounded-lg border p-3">
                  <p className="text-xs font-medium text-muted">Also allowed from now on, without asking</p>
                  <p className="font-medium">
                    <WholeFlags text={grant.covers} />
                  </p>
                  <p className="text-muted">
                    Only for {card.agent} in this session, for {GRANT_LIMITS.sessionHours} hours at most.{" "}
                    {grant.leavesOut} You can revoke it under Grants.
                  </p>
                </div>
              )}
              <p className="text-xs text-muted">
                The record will show your approval with the fingerprint{" "}
                <code className="whitespace-nowrap">{card.fingerprint}</code>.
              </p>
              <div className="grid gap-2">
                <Button look="solid" size="thumb" onClick={() => send()}>
                  {staged ? "Yes, apply it" : grant ? "Yes, run it and allow these" : "Yes, run it"}
                </Button>
                <Button size="thumb" onClick={onClose}>
                  Back
                </Button>
              </div>
            </>
          ) : (
            <>
              <Form onSubmit={({ reason }) => send(reason)} className="flex items-end gap-2">
                <Field
                  label={staged ? "Reason (optional)" : "Tell the agent why (optional)"}
                  name="reason"
                  maxLength={1000}
                  autoComplete="off"
                />
                <Button type="submit" look="solid" className="px-6">
                  Reject
                </Button>
              </Form>
              <div role="group" aria-label="Or reject in one tap" className="grid grid-cols-2 gap-2">
                <p aria-hidden className="col-span-2 font-medium">
                  Or reject in one tap
                </p>
                {(staged ? QUICK_WRITE_REASONS : QUICK_REASONS).map((reason) => (
                  <Button key={reason} size="thumb" className="px-2! text-sm!" onClick={() => send(reason)}>
                    {reason}
                  </Button>
                ))}
              </div>
            </>
          )}
        </fieldset>
      )}
    </Sheet>
  );
}
