"use client";

import type { ReactNode } from "react";
import { rotateLogKey, startNewLog } from "@/app/_actions/audit";
import { ActButton } from "../live/act-button";
import { useAct } from "../live/use-act";
import { Field, Form } from "../ui/form";
import { Sheet } from "../ui/sheet";

export function RotateSheet({ onClose }: { onClose: () => void }): ReactNode {
  const rotating = useAct(rotateLogKey, onClose);
  return (
    <Sheet title="Rotate the signing key?" onClose={onClose}>
      <p className="text-muted">
        New checkpoints are signed with a new key, which everyone who verifies will need. Earlier checkpoints
        stay valid. Every key comes from the console’s secret, so this does not help if that secret has
        leaked.
      </p>
      <ActButton act={rotating} label="Sign with a new key" onClick={() => rotating.run()} />
    </Sheet>
  );
}

export function RestartSheet({ onClose }: { onClose: () => void }): ReactNode {
  const restarting = useAct(startNewLog, onClose);
  return (
    <Sheet title="Start a new log?" onClose={onClose}>
      <p className="text-muted">
        The events as they now stand are sealed into a log with another name and key. This repairs nothing,
        and no kept checkpoint will vouch for the new log. Copy the database first, as evidence.
      </p>
      <Form onSubmit={({ reason = "" }) => restarting.run(reason)}>
        <Field label="What happened" name="reason" required maxLength={1000} autoComplete="off" />
        <ActButton act={restarting} label="Start the new log" look="danger" />
      </Form>
    </Sheet>
  );
}
