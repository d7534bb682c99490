"use client";

import clsx from "clsx";
import { useId, useState, type ReactNode } from "react";
import { review } from "@/app/_actions/incidents";
import type { Review } from "@/lib/features/incidents/review";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { CONTROL, Field, Form, SelectField } from "../ui/form";
import { ErrorNotice } from "../ui/notice";
import type { OfIncident } from "./parts";

export const verdictOf = ({ passed }: { passed: boolean }): string => (passed ? "Passed" : "Failed");

export function ReviewForm({ incident, onDone }: OfIncident & { onDone(): void }): ReactNode {
  const { id, cause, canary, trial } = incident;
  const causeId = useId();
  const saving = useAct(review, onDone);
  const typed = canary?.trialId === null ? canary : undefined;
  const [result, setResult] = useState(
    typed ? verdictOf(typed) : canary ? "recorded" : trial ? "trial" : "none",
  );
  const isTyped = result === "Passed" || result === "Failed";

  function canaryOf(summary: string): Review["canary"] {
    if (isTyped) return { passed: result === "Passed", summary };
    if (result === "trial" && trial) return { trialId: trial.id };
    return result === "recorded" ? undefined : null;
  }
  return (
    <Form
      className="panel grid grid-cols-1 gap-4 p-4"
      onSubmit={({ cause = "", summary = "" }) => saving.run({ id, cause, canary: canaryOf(summary) })}
    >
      <div className="grid gap-1.5">
        <label htmlFor={causeId} className="font-medium">
          Cause
        </label>
        <textarea
          id={causeId}
          name="cause"
          rows={3}
          required
          maxLength={4000}
          defaultValue={cause ?? ""}
          className={clsx(CONTROL, "w-full py-2")}
        />
      </div>
      <SelectField
        label="Canary result"
        value={result}
        onChange={(event) => setResult(event.target.value)}
        hint="Run countersign skills eval on the restored skill, with a --home in which it is not disabled."
      >
        <option value="none">Not run</option>
        {canary && !typed && <option value="recorded">As recorded: {verdictOf(canary).toLowerCase()}</option>}
        {trial && (
          <option value="trial">
            The latest trial: {verdictOf(trial).toLowerCase()}. {trial.summary}
          </option>
        )}
        <option>Passed</option>
        <option>Failed</option>
      </SelectField>
      {isTyped && (
        <Field label="What the canary showed" name="summary" maxLength={500} defaultValue={typed?.summary} />
      )}
      <ErrorNotice message={saving.error} />
      <Button type="submit" className="sm:justify-self-start" disabled={saving.pending}>
        Record the review
      </Button>
    </Form>
  );
}
