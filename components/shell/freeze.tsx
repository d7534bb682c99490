"use client";

import { OctagonPause, Play } from "lucide-react";
import { useState, type ReactNode } from "react";
import { freezeAll, unfreeze } from "@/app/_actions/gate";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Field, Form } from "../ui/form";
import { ErrorNotice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { RelativeTime } from "../ui/time";

function FreezeSheet({ onClose }: { onClose: () => void }): ReactNode {
  const freezing = useAct(freezeAll, onClose);
  return (
    <Sheet title="Freeze every agent?" onClose={onClose}>
      <p className="text-muted">
        Every new tool call is blocked, reads too, and whatever is waiting is cancelled. A command that is
        already running is not stopped.
      </p>
      <Form onSubmit={({ reason = "" }) => freezing.run(reason)}>
        <Field label="Reason (optional)" name="reason" maxLength={1000} autoComplete="off" />
        <ErrorNotice message={freezing.error} />
        <Button type="submit" look="danger" size="thumb" disabled={freezing.pending}>
          Freeze now
        </Button>
      </Form>
    </Sheet>
  );
}

function LiftSheet({ onClose }: { onClose: () => void }): ReactNode {
  const lifting = useAct(unfreeze, onClose);
  return (
    <Sheet title="Lift the freeze?" onClose={onClose}>
      <p className="text-muted">
        Agents can act again under the policy. What the freeze cancelled stays cancelled.
      </p>
      <ErrorNotice message={lifting.error} />
      <Button look="solid" size="thumb" disabled={lifting.pending} onClick={() => lifting.run()}>
        Let agents act again
      </Button>
    </Sheet>
  );
}

export function FreezeButton(): ReactNode {
  const { status, may } = useConsole();
  const [sheet, setSheet] = useState<"freeze" | "lift">();
  const close = (): void => setSheet(undefined);
  if (!may("secure")) return null;
  return (
    <>
      <Button size="small" onClick={() => setSheet(status.frozen ? "lift" : "freeze")}>
        {status.frozen ? <Play aria-hidden /> : <OctagonPause aria-hidden className="text-danger" />}
        {status.frozen ? "Lift freeze" : "Freeze"}
      </Button>
      {sheet === "freeze" && <FreezeSheet onClose={close} />}
      {sheet === "lift" && <LiftSheet onClose={close} />}
    </>
  );
}

export function FrozenBanner(): ReactNode {
  const { frozen } = useConsole().status;
  if (!frozen) return null;
  return (
    <p role="status" className="mb-3 flex gap-2 rounded-lg bg-danger-soft px-3 py-2 text-danger">
      <OctagonPause aria-hidden className="mt-0.5 size-4 shrink-0" />
      <span>
        <strong className="font-semibold">Frozen: no agent can act.</strong> {frozen.by} froze it{" "}
        <RelativeTime at={frozen.at} />
        {frozen.reason ? `: “${frozen.reason}”` : "."}
      </span>
    </p>
  );
}
