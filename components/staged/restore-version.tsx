"use client";

import { History } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { restore, showRestore } from "@/app/_actions/undo";
import { isSettingsFile } from "@/lib/core/files/tracked";
import type { VersionRow } from "@/lib/features/versions/read";
import type { RestorePreview, VersionChoice } from "@/lib/features/versions/restore";
import { OpenIncident } from "../incidents/open-incident";
import { ActButton } from "../live/act-button";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ErrorNotice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { WayBackPreview } from "./way-back";

function RestoreSheet({
  choice,
  preview,
  onClose,
}: {
  choice: VersionChoice;
  preview: RestorePreview;
  onClose(): void;
}): ReactNode {
  const router = useRouter();
  const restoring = useAct(restore, (actionId) => router.push(`/actions/${actionId}`));
  return (
    <Sheet
      title={preview.skill ? `Restore the skill ${preview.skill}?` : "Restore this version?"}
      wide
      onClose={onClose}
    >
      <p className="text-muted">
        {preview.skill
          ? "The skill was deleted, so its files come back together."
          : "This is the change from the file as it is now."}{" "}
        It is recorded as yours, and can itself be undone. Sessions that are running keep the text they
        started with.
      </p>
      <WayBackPreview files={preview.files} left={preview.left} />
      <ActButton
        act={restoring}
        label="Restore"
        disabled={Boolean(restoring.value)}
        onClick={() => restoring.run(choice, preview.current)}
      />
    </Sheet>
  );
}

/** For a security lead: puts back the file as one change left it, or as it found it. */
export function RestoreVersion({ row }: { row: VersionRow }): ReactNode {
  const previewing = useAct(showRestore);
  const choice = previewing.args?.[0];
  if (!useConsole().may("secure") || isSettingsFile(row.path)) return null;
  const offer = (side: VersionChoice["side"], label: string): ReactNode => (
    <Button
      size="small"
      disabled={previewing.pending}
      onClick={() => previewing.run({ versionId: row.id, side })}
    >
      <History aria-hidden />
      {label}
    </Button>
  );
  return (
    <>
      <div className="flex flex-wrap gap-2">
        {row.change !== "deleted" && offer("after", "Restore this version")}
        {row.source !== "baseline" && offer("before", "Go back to before it")}
        {!row.path.startsWith("memories/") && <OpenIncident versionId={row.id} />}
      </div>
      <ErrorNotice message={previewing.error} />
      {choice && previewing.value && (
        <RestoreSheet choice={choice} preview={previewing.value} onClose={previewing.reset} />
      )}
    </>
  );
}
