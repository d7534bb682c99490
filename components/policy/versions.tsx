"use client";

import { useState, type ReactNode } from "react";
import type { PolicyVersionRow } from "@/lib/features/policy/read";
import { READ_ONCE, useRead } from "../live/queries";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { PolicyDiff } from "./policy-diff";
import { Disclosure } from "../ui/disclosure";
import { ErrorNotice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";

const FIRST_SHOWN = 10;

function Change({ version }: { version: number }): ReactNode {
  const { data, error } = useRead("policyChange", { version: String(version) }, READ_ONCE);
  if (error) return <ErrorNotice message={error.message} />;
  return data ? <PolicyDiff {...data} /> : <p className="text-muted">Loading…</p>;
}

function Version({ row, inForce }: { row: PolicyVersionRow; inForce: boolean }): ReactNode {
  return (
    <Disclosure
      row={
        <>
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
        </>
      }
    >
      <Change version={row.version} />
    </Disclosure>
  );
}

export function Versions({ versions }: { versions: PolicyVersionRow[] }): ReactNode {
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
