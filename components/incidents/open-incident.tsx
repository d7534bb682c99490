"use client";

import { Siren } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { open } from "@/app/_actions/incidents";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ErrorNotice } from "../ui/notice";

/** Keeps the skill's evidence and goes to its incident. Nothing changes on the agent's machine. */
export function OpenIncident({ versionId }: { versionId: string }): ReactNode {
  const router = useRouter();
  const opening = useAct(open, (id) => router.push(`/incidents/${id}`));
  return (
    <>
      <Button
        size="small"
        disabled={opening.pending || Boolean(opening.value)}
        onClick={() => opening.run(versionId)}
      >
        <Siren aria-hidden />
        Open an incident
      </Button>
      <ErrorNotice message={opening.error} />
    </>
  );
}
