"use client";

import { History } from "lucide-react";
import type { ReactNode } from "react";
import { restoreSkill, showRollback } from "@/app/_actions/incidents";
import type { SkillChange } from "@/lib/core/api/incidents";
import { leavesItBad } from "@/lib/core/incidents/good-versions";
import type { RollbackChoice, RollbackPreview } from "@/lib/features/incidents/roll-back";
import { ActButton } from "../live/act-button";
import { useAct } from "../live/use-act";
import { SOURCES } from "../staged/version-sources";
import { WayBackPreview } from "../staged/way-back";
import { Button } from "../ui/button";
import { Form, SelectField } from "../ui/form";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { Sheet } from "../ui/sheet";
import { EmptyPanel, type OfAssessedIncident, Part, useMayAct } from "./parts";
import { StaysDone } from "./sessions";
import { StepList } from "./step-list";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

function RollbackSheet({
  choice,
  preview,
  isStillBad,
  onClose,
}: {
  choice: RollbackChoice;
  preview: RollbackPreview;
  isStillBad: boolean;
  onClose(): void;
}): ReactNode {
  const restoring = useAct(restoreSkill, onClose);
  return (
    <Sheet title="Roll the skill back?" wide onClose={onClose}>
      <p className="text-muted">
        These are the changes from the skill as it is now. The evidence is kept, and so is the quarantine.
      </p>
      {isStillBad && <Notice tone="warn">This version already counts as bad. Only later changes go.</Notice>}
      <WayBackPreview files={preview.files} left={preview.left} />
      <ActButton act={restoring} label="Restore" onClick={() => restoring.run(choice, preview.shown)} />
    </Sheet>
  );
}

function Picker({ id, history }: { id: string; history: SkillChange[] }): ReactNode {
  const previewing = useAct(showRollback);
  const choice = previewing.args?.[0];
  const changes = history.filter(({ source }) => source !== "baseline");
  const firstBad = history.find((change) => change.firstBad);
  const isShared = new Set(changes.map(({ agent }) => agent)).size > 1;
  const suggested = changes.find((change) => change === firstBad)?.id;
  if (changes.length === 0)
    return (
      <EmptyPanel>
        The console knows no earlier version. Keep the skill in quarantine, or remove it by hand.
      </EmptyPanel>
    );
  return (
    <>
      {firstBad?.source === "baseline" && (
        <Notice tone="warn">
          It counts as bad from when it was first seen, so the console has no good version of that copy.
        </Notice>
      )}
      <Form
        className="flex flex-col gap-2 sm:flex-row sm:items-end"
        onSubmit={({ changeId = "" }) => previewing.run({ id, changeId })}
      >
        <SelectField key={suggested} label="Last good version" name="changeId" defaultValue={suggested}>
          {changes.map(({ id, at, source, agent }) => (
            <option key={id} value={id}>
              Before {WHEN.format(new Date(at))} ({SOURCES[source].label}
              {isShared && `, ${agent}`})
            </option>
          ))}
        </SelectField>
        <Button type="submit" disabled={previewing.pending}>
          <History aria-hidden />
          Preview
        </Button>
      </Form>
      <ErrorNotice message={previewing.error} />
      {choice && previewing.value && (
        <RollbackSheet
          choice={choice}
          preview={previewing.value}
          isStillBad={changes.some(
            (change) => change.id === choice.changeId && leavesItBad(change, firstBad),
          )}
          onClose={previewing.reset}
        />
      )}
    </>
  );
}

export function RollBack({ incident, assessment }: OfAssessedIncident): ReactNode {
  const mayAct = useMayAct(incident);
  const steps = incident.steps.filter(({ kind }) => kind === "roll_back");
  return (
    <Section title="3. Roll back">
      {mayAct && assessment && <Picker id={incident.id} history={assessment.changes} />}
      {!mayAct && steps.length === 0 && <EmptyPanel>The skill has not been rolled back here.</EmptyPanel>}
      <StepList incident={incident} steps={steps} />
      {assessment && (
        <Part title="What stays done">
          <StaysDone assessment={assessment} />
        </Part>
      )}
    </Section>
  );
}
