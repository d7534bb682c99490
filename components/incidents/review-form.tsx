"use client";

import { useState, type ReactNode } from "react";
import { review } from "@/app/_actions/incidents";
import type { Review } from "@/lib/features/incidents/review";
import { ActButton } from "../live/act-button";
import { useAct } from "../live/use-act";
import { Field, Form, SelectField, TextAreaField } from "../ui/form";
import type { OfIncident } from "./parts";

export const verdictOf = ({ passed }: { passed: boolean }): string => (passed ? "Passed" : "Failed");

export function ReviewForm({ incident, onDone }: OfIncident & { onDone(): void }): ReactNode {
  const { id, cause, canary, canaryRun } = incident;
  const saving = useAct(review, onDone);
  const typed = canary?.trialId === null ? canary : undefined;
  const [result, setResult] = useState(
    typed ? (typed.passed ? "passed" : "failed") : canary ? "recorded" : canaryRun ? "latest" : "none",
  );
  const isTyped = result === "passed" || result === "failed";

  function canaryOf(summary: string): Review["canary"] {
    if (isTyped) return { passed: result === "passed", summary };
    if (result === "latest" && canaryRun) return { trialId: canaryRun.id };
    return result === "recorded" ? undefined : null;
  }
  return (
    <Form
      className="panel grid grid-cols-1 gap-4 p-4"
      onSubmit={({ cause = "", summary = "" }) => saving.run({ id, cause, canary: canaryOf(summary) })}
    >
      <TextAreaField label="Cause" name="cause" required maxLength={4000} defaultValue={cause ?? ""} />
      <SelectField
        label="Canary result"
        value={result}
        onChange={(event) => setResult(event.target.value)}
        hint="Run countersign skills eval on the restored skill, with a --home in which it is not disabled."
      >
        <option value="none">Not run</option>
        {canary && !typed && <option value="recorded">As recorded: {verdictOf(canary).toLowerCase()}</option>}
        {canaryRun && (
          <option value="latest">
            The latest canary run: {verdictOf(canaryRun).toLowerCase()}. {canaryRun.summary}
          </option>
        )}
        <option value="passed">Passed</option>
        <option value="failed">Failed</option>
      </SelectField>
      {isTyped && (
        <Field label="What the canary showed" name="summary" maxLength={500} defaultValue={typed?.summary} />
      )}
      <ActButton
        act={saving}
        label="Record the review"
        className="sm:justify-self-start"
        look="plain"
        size="medium"
      />
    </Form>
  );
}
