"use client";

import { Eye, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { makeEnrolmentCode } from "@/app/_actions/access";
import type { EnrolmentCode } from "@/lib/core/api/access";
import { HOOK_AGENTS } from "@/lib/core/agents/all";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { CopyBox } from "../ui/copy-box";
import { Options, SelectField } from "../ui/form";
import { ErrorNotice, Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { RelativeTime } from "../ui/time";

const AGENTS = [
  { id: "", title: "Every agent on the machine" },
  { id: "hermes", title: "Hermes" },
  ...HOOK_AGENTS,
];

interface InstructionsProps {
  publicUrl: string;
  strict: EnrolmentCode;
}

/** Starts from a code that cannot loosen anything. Allowing observe mode takes a step, and a code, of its own. */
function Instructions({ publicUrl, strict }: InstructionsProps): ReactNode {
  const gentle = useAct(makeEnrolmentCode);
  const { code, expiresAt } = gentle.value ?? strict;
  const [id, choose] = useState("");
  const command = `node bin/countersign.js connect ${id && `${id} `}--url ${publicUrl} --code ${code}${gentle.value ? " --observe" : ""}`;
  return (
    <>
      <SelectField label="Agent" value={id} onChange={({ target }) => choose(target.value)}>
        <Options of={AGENTS.map(({ id, title }) => [id, title])} />
      </SelectField>
      <p className="text-muted">
        Run this in a copy of Countersign on the agent’s machine, as the user that runs the agent. It asks
        before it changes anything. The code works for one run, and expires <RelativeTime at={expiresAt} />.
      </p>
      <CopyBox key={command} text={command} />
      {gentle.value ? (
        <Notice tone="warn">
          This new code allows observe mode, and the command starts in it. The agent’s risky calls then run
          without asking, until a security lead ends that from its report.
        </Notice>
      ) : (
        <div className="grid justify-items-start gap-2 border-t pt-4">
          <p className="text-muted">
            For a gentle start, an agent can first run in observe mode. Nobody is asked, and after a day a
            report says how many prompts to expect.
          </p>
          <ErrorNotice message={gentle.error} />
          <Button disabled={gentle.pending} onClick={() => gentle.run(true)}>
            <Eye aria-hidden />
            Allow observe mode
          </Button>
        </div>
      )}
    </>
  );
}

/** The button that makes an enrolment code, and the sheet that shows it. Nothing for a person who may not. */
export function ConnectSheet({ publicUrl }: { publicUrl: string }): ReactNode {
  const { may } = useConsole();
  const enrolling = useAct(makeEnrolmentCode);
  if (!may("secure")) return null;
  return (
    <>
      <Button look="solid" disabled={enrolling.pending} onClick={() => enrolling.run()}>
        <Plus aria-hidden />
        Connect an agent
      </Button>
      {(enrolling.value ?? enrolling.error) && (
        <Sheet title="Connect an agent" onClose={enrolling.reset}>
          <ErrorNotice message={enrolling.error} />
          {enrolling.value && <Instructions publicUrl={publicUrl} strict={enrolling.value} />}
        </Sheet>
      )}
    </>
  );
}
