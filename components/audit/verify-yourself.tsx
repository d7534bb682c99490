"use client";

import { Download } from "lucide-react";
import { useState, type ReactNode } from "react";
import { canExport } from "@/lib/core/api/audit-roles";
import { countOf } from "@/lib/core/text/words";
import type { LogStatus } from "@/lib/features/audit/status";
import { useConsole } from "../live/console-provider";
import { Button, buttonClass } from "../ui/button";
import { Section } from "../ui/page";
import { WholeFlags } from "../ui/whole-flags";
import { RotateSheet } from "./log-sheets";
import { saveFile } from "./save-file";

function Part({
  title,
  note,
  text,
  children,
}: {
  title: string;
  note: string;
  text?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-3 p-4">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <div className="grow basis-64">
          <h3 className="font-medium">{title}</h3>
          <p className="text-muted">{note}</p>
        </div>
        {children && <div className="flex flex-wrap gap-2">{children}</div>}
      </div>
      {text && (
        <code className="rounded-lg bg-sunken p-3 text-[13px] whitespace-pre-wrap select-all">
          <WholeFlags text={text} />
        </code>
      )}
    </li>
  );
}

function Save({ name, text, children }: { name: string; text: string; children: string }): ReactNode {
  return (
    <Button size="small" onClick={() => saveFile(name, text)}>
      <Download aria-hidden />
      {children}
    </Button>
  );
}

export function VerifyYourself({ status: { keys, checkpoint } }: { status: LogStatus }): ReactNode {
  const { me, may } = useConsole();
  const [rotating, setRotating] = useState(false);
  const earlier = keys.length > 1 ? ` The file also holds ${countOf(keys.length - 1, "earlier key")}.` : "";
  const exportNote = !checkpoint
    ? "There is no export without a checkpoint that the console believes."
    : canExport(me.role)
      ? "Every record, then the checkpoint that covers them. The export itself goes on the record."
      : "An auditor, a security lead or an admin can export the log.";
  return (
    <Section title="Verify it yourself" lead="The check needs neither this console nor its database.">
      <ol className="panel divide-y">
        <Part
          title="Verifier key"
          note={`Save it once, and compare it with the operator’s copy.${earlier}`}
          text={keys[0]}
        >
          {may("manage") && checkpoint && (
            <Button size="small" onClick={() => setRotating(true)}>
              Rotate
            </Button>
          )}
          <Save name="audit-keys.txt" text={`${keys.join("\n")}\n`}>
            Save key
          </Save>
        </Part>
        {checkpoint && (
          <Part
            title="Latest checkpoint"
            note="Keep one, and any later export must begin with the records that it covers."
          >
            <Save name="audit-checkpoint.txt" text={checkpoint.note}>
              Save checkpoint
            </Save>
          </Part>
        )}
        <Part title="The whole log" note={exportNote}>
          {checkpoint && canExport(me.role) && (
            <a href="/history/log/export" download className={buttonClass({ size: "small" })}>
              <Download aria-hidden />
              Export the log
            </a>
          )}
        </Part>
        <Part
          title="On your own machine"
          note="Without --checkpoint, the same command checks a receipt from an action’s page."
          text="countersign audit verify EXPORT --key audit-keys.txt --checkpoint audit-checkpoint.txt"
        />
      </ol>
      {rotating && <RotateSheet onClose={() => setRotating(false)} />}
    </Section>
  );
}
