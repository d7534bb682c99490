"use client";

import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { VersionRow } from "@/lib/features/policy/read";
import { fetchQuery } from "../live/queries";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { PolicyDiff } from "./policy-diff";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";

const FIRST_SHOWN = 10;

function Change({ version }: { version: number }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ["policyChange", version],
    queryFn: () => fetchQuery("policyChange", { version: String(version) }),
    staleTime: "static",
    refetchInterval: false,
  });
  if (error) return <ErrorNotice message={error.message} />;
  return data ? <PolicyDiff {...data} /> : <p className="text-muted">Loading…</p>;
}

function Version({ row, inForce }: { row: VersionRow; inForce: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <details className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2">
        <ChevronRight aria-hidden className="size-4 shrink-0 text-muted group-open:rotate-90" />
        <span className="min-w-0 grow">
          <span className="block font-medium">
            Version {row.version}
            {row.note && `: ${row.note}`}
          </span>
          <span className="text-xs text-muted">
            {row.author} · <RelativeTime at={row.createdAt} />
          </span>
        </span>
        {inForce && <Badge tone="good">In force</Badge>}
      </summary>
      <div className="px-4 pb-4">{open && <Change version={row.version} />}</div>
    </details>
  );
}

export function Versions({ versions }: { versions: VersionRow[] }): ReactNode {
  const [all, setAll] = useState(false);
  return (
    <Section title="Versions" lead="Every action records the version that judged it.">
      <div className="panel divide-y">
        {(all ? versions : versions.slice(0, FIRST_SHOWN)).map((row, index) => (
          <Version key={row.version} row={row} inForce={index === 0} />
        ))}
      </div>
      {!all && versions.length > FIRST_SHOWN && (
        <Button onClick={() => setAll(true)}>Show all {versions.length}</Button>
      )}
    </Section>
  );
}
