"use client";

import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { hideFirstSteps } from "@/app/_actions/first-steps";
import type { FirstStep } from "@/lib/features/settings/first-steps";
import { ConnectSheet } from "../agents/connect-sheet";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ButtonLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";

const WORDS: Record<FirstStep["name"], { title: string } & Partial<Record<FirstStep["state"], ReactNode>>> = {
  connect: {
    title: "Connect your agents",
    todo: "One command finds the agents on a machine, shows what it would change, and asks once.",
    unproved: (
      <>
        An agent has a token, but no call has come from it. Restart it, or run <code>countersign doctor</code>{" "}
        on its machine.
      </>
    ),
    done: "A call has come through the gate.",
  },
  approve: {
    title: "Approve a first action",
    todo: (
      <>
        Start an agent in a project, and ask it to <code>rm -r</code> a folder that you can spare. It waits
        here for your answer, and Undo then brings the folder back.
      </>
    ),
    done: "You have approved one.",
  },
  notify: {
    title: "Get notified",
    todo: "An action waits five minutes at most. Have it reach you when this page is closed.",
    unproved: "Notifications are on, but none has been sent to you yet. Send yourself a test.",
    done: "A notification has been sent to you.",
  },
};

function StepRow({
  step,
  number,
  children,
}: {
  step: FirstStep;
  number: number;
  children: ReactNode;
}): ReactNode {
  const words = WORDS[step.name];
  const isDone = step.state === "done";
  return (
    <li className="flex gap-3 p-4">
      <span
        aria-hidden
        className={clsx(
          "grid size-6 shrink-0 place-items-center rounded-full text-xs font-medium",
          isDone ? "bg-good-soft text-good" : "bg-sunken text-muted",
        )}
      >
        {isDone ? <Check className="size-3.5" /> : number}
      </span>
      <div className="flex min-w-0 grow flex-wrap items-center gap-3">
        <div className="grow basis-72">
          <p className="font-medium">
            {words.title}
            <span className="sr-only">{isDone ? ": done" : ": to do"}</span>
          </p>
          <p className="text-muted [&>code]:whitespace-nowrap">{words[step.state]}</p>
        </div>
        {!isDone && children}
      </div>
    </li>
  );
}

export interface FirstStepsProps {
  initial: FirstStep[];
  publicUrl: string;
}

/** What is left to do on a new console. A step is ticked by what the console has seen, never by hand. */
export function FirstSteps({ initial, publicUrl }: FirstStepsProps): ReactNode {
  const steps = useLive("firstSteps", initial);
  // Its cookie makes the page render again, without these.
  const hiding = useAct(hideFirstSteps);
  if (steps.length === 0) return null;
  const done = steps.filter(({ state }) => state === "done").length;
  const hide = (
    <Button look="quiet" size="small" disabled={hiding.pending} onClick={() => hiding.run()}>
      Dismiss
    </Button>
  );
  return (
    <Section title="First steps" lead={`${done} of ${steps.length} done`} action={hide}>
      <ErrorNotice message={hiding.error} />
      <ol className="panel divide-y">
        {steps.map((step, index) => (
          <StepRow key={step.name} step={step} number={index + 1}>
            {step.name === "connect" && <ConnectSheet publicUrl={publicUrl} />}
            {step.name === "notify" && (
              <ButtonLink href="/settings#notifications">Set up notifications</ButtonLink>
            )}
          </StepRow>
        ))}
      </ol>
    </Section>
  );
}
