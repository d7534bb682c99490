"use client";

import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { LogStatus } from "@/lib/features/audit/status";
import { Badge } from "../ui/badge";
import { TextLink } from "../ui/link";
import { CONDITIONS, useLogStatus } from "./condition";

function Summary({
  status: { condition, checkpoint, findings, witnesses },
}: {
  status: LogStatus;
}): ReactNode {
  return (
    <>
      <Badge {...CONDITIONS[condition]} />
      {witnesses.some(({ failing }) => failing) && <Badge tone="warn">Witness failing</Badge>}
      <span>
        {findings.length > 0
          ? countOf(findings.length, "finding")
          : `${countOf(checkpoint?.size ?? 0, "record")} sealed`}
      </span>
    </>
  );
}

/** The log's verified state, with the way to its export and key. It loads its own data. */
export function LogState(): ReactNode {
  const { data, isError } = useLogStatus();
  return (
    <p className="flex min-h-6 flex-wrap items-center gap-x-3 gap-y-1 text-muted">
      {isError ? (
        <Badge>Log state unknown</Badge>
      ) : data ? (
        <Summary status={data} />
      ) : (
        <Badge>Reading the log’s state</Badge>
      )}
      <TextLink href="/history/log">
        {data?.findings.length ? "See what was found" : "Verify it yourself"}
      </TextLink>
    </p>
  );
}
