"use client";

import { OctagonPause, Play } from "lucide-react";
import { useState, type ReactNode } from "react";
import { setFreeze, unfreeze } from "@/app/_actions/gate";
import { ActButton } from "../live/act-button";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Field, Form } from "../ui/form";
import { ButtonLink } from "../ui/link";
import { Sheet } from "../ui/sheet";

interface Props {
  /** Without one, every agent. */
  agent?: { id: string; name: string };
  onClose: () => void;
}

function FreezeSheet({ agent, onClose }: Props): ReactNode {
  const freezing = useAct(setFreeze, onClose);
  return (
    <Sheet title={`Freeze ${agent?.name ?? "every agent"}?`} onClose={onClose}>
      <p className="text-muted">
        Every new tool call is blocked, reads too, and whatever is waiting is cancelled. A command that is
        already running is not stopped, and will be listed. Undo keeps working.
      </p>
      <Form onSubmit={({ reason = "" }) => freezing.run(reason, agent?.id)}>
        <Field label="Reason (optional)" name="reason" maxLength={1000} autoComplete="off" />
        <ActButton act={freezing} label="Freeze now" look="danger" />
      </Form>
    </Sheet>
  );
}

function LiftSheet({ agent, onClose }: Props): ReactNode {
  const lifting = useAct(unfreeze, onClose);
  const { frozen, frozenAgents } = useConsole().status;
  return (
    <Sheet title={agent ? `Lift the freeze of ${agent.name}?` : "Lift the freeze?"} onClose={onClose}>
      <p className="text-muted">
        {agent && frozen && "It still cannot act while every agent is frozen. "}
        {!agent && frozenAgents.length > 0 && "An agent that was frozen by itself stays frozen. "}
        What the freeze cancelled stays cancelled.
      </p>
      <ActButton
        act={lifting}
        label={agent ? "Let it act again" : "Let agents act again"}
        onClick={() => lifting.run(agent?.id)}
      />
    </Sheet>
  );
}

/** Freezes, or lifts the freeze. Nothing for a person who may not. */
export function FreezeButton({ agent }: Pick<Props, "agent">): ReactNode {
  const { status, may } = useConsole();
  const [sheet, setSheet] = useState<"freeze" | "lift">();
  const close = (): void => setSheet(undefined);
  if (!may("secure")) return null;
  if (!agent && status.restoredFrom) {
    return (
      <ButtonLink href="/settings/access" size="small">
        <Play aria-hidden />
        Lift freeze
      </ButtonLink>
    );
  }
  const frozen = agent ? status.frozenAgents.some(({ id }) => id === agent.id) : status.frozen !== null;
  const labels = agent ? ["Freeze agent", "Lift its freeze"] : ["Freeze", "Lift freeze"];
  return (
    <>
      <Button size="small" onClick={() => setSheet(frozen ? "lift" : "freeze")}>
        {frozen ? <Play aria-hidden /> : <OctagonPause aria-hidden className="text-danger" />}
        {labels[Number(frozen)]}
      </Button>
      {sheet === "freeze" && <FreezeSheet agent={agent} onClose={close} />}
      {sheet === "lift" && <LiftSheet agent={agent} onClose={close} />}
    </>
  );
}
