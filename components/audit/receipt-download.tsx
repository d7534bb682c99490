"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { downloadReceipt } from "@/app/_actions/audit";
import { canExport } from "@/lib/core/api/audit-roles";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ErrorNotice } from "../ui/notice";
import { useHydrated } from "../ui/use-hydrated";
import { saveJson } from "./save-file";

/** Downloads an action's receipt with its proofs. */
export function ReceiptDownload({ actionId }: { actionId: string }): ReactNode {
  const { me } = useConsole();
  const downloading = useAct(downloadReceipt, (receipt) =>
    saveJson(`receipt-${receipt.action}.json`, receipt),
  );
  const ready = useHydrated() && !downloading.pending;
  if (!canExport(me.role)) return null;
  return (
    <div className="grid justify-items-start gap-2">
      <Button size="small" disabled={!ready} onClick={() => downloading.run(actionId)}>
        <Download aria-hidden />
        Download receipt
      </Button>
      <ErrorNotice message={downloading.error} />
    </div>
  );
}
