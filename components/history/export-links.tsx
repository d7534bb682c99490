"use client";

import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { canExport } from "@/lib/core/api/audit-roles";
import { useConsole } from "../live/console-provider";
import { buttonClass } from "../ui/button";
import { firstPageOf, type Params } from "./address";

const FORMATS = { csv: "CSV", jsonl: "JSON Lines" };

/** Every row of the filter in the address, and not only this page's. */
export function ExportLinks({
  of,
  params,
}: {
  of: "actions" | "events" | "rollbacks";
  params: Params;
}): ReactNode {
  const { me } = useConsole();
  if (!canExport(me.role)) return null;
  return (
    <span className="-mr-3 ml-auto flex">
      {Object.entries(FORMATS).map(([format, label]) => (
        <a
          key={format}
          href={firstPageOf("/api/ui/history-export", { ...params, of, format })}
          className={buttonClass({ look: "quiet", size: "small" })}
        >
          <Download aria-hidden />
          <span className="sr-only">Export as </span>
          {label}
        </a>
      ))}
    </span>
  );
}
