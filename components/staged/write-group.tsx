import { BookOpen, Brain } from "lucide-react";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { StagedGroup, StagedRow } from "@/lib/features/staged/list";
import { RiskBadge, StateBadge } from "../action/state";
import { Badge } from "../ui/badge";
import { Link } from "../ui/link";
import { RelativeTime } from "../ui/time";
import { StatusBadge } from "./status";

export interface Picking {
  picked: ReadonlySet<string>;
  pick: (ids: string[], on: boolean) => void;
}

/** For all of these rows that can still be decided. */
export function PickBox({
  rows,
  label,
  picked,
  pick,
}: Picking & { rows: StagedRow[]; label: string }): ReactNode {
  const ids = rows.filter(({ nonce }) => nonce).map(({ id }) => id);
  return (
    <label className="grid size-11 shrink-0 place-items-center md:size-10">
      <input
        type="checkbox"
        aria-label={label}
        className="size-4 accent-ink"
        disabled={ids.length === 0}
        checked={ids.length > 0 && ids.every((id) => picked.has(id))}
        onChange={(event) => pick(ids, event.target.checked)}
      />
    </label>
  );
}

function WriteRow({ row, picking }: { row: StagedRow; picking?: Picking }): ReactNode {
  const held = row.state === "held";
  return (
    <li className="flex items-center hover:bg-sunken/60">
      {picking ? (
        <PickBox {...picking} rows={[row]} label={`Select: ${row.headline}`} />
      ) : (
        <span className="w-4 shrink-0" />
      )}
      <Link
        href={`/staged/${row.id}`}
        className="flex min-w-0 grow flex-wrap items-center gap-x-3 gap-y-1 py-2 pr-4 -outline-offset-2"
      >
        <span className="min-w-0 grow basis-64">
          <span className="line-clamp-2 font-medium">{row.headline}</span>
          <span className="flex flex-wrap gap-x-2 text-xs leading-5 text-muted">
            <span>
              <code>{row.recordId}</code> · <RelativeTime at={row.stagedAt} />
              {row.background && " · background review"}
            </span>
            {row.linesAdded + row.linesRemoved > 0 && (
              <span className="font-mono">
                <span className="text-good">+{row.linesAdded}</span>{" "}
                <span className="text-danger">−{row.linesRemoved}</span>
              </span>
            )}
          </span>
        </span>
        <span className="flex flex-wrap gap-1.5">
          {held && row.conflicts && <Badge tone="warn">Conflicts</Badge>}
          {held && row.waitsForAnother && <Badge>Needs another first</Badge>}
          {row.score >= 7 && <RiskBadge score={row.score} />}
          {held ? <StatusBadge status={row.status} /> : <StateBadge state={row.state} kind="staged_write" />}
        </span>
      </Link>
    </li>
  );
}

export function WriteGroup({
  group: { agent, subsystem, target, rows },
  picking,
}: {
  group: StagedGroup;
  picking?: Picking;
}): ReactNode {
  const Icon = subsystem === "memory" ? Brain : BookOpen;
  const title = target || `Unknown ${subsystem === "memory" ? "memory file" : "skill"}`;
  return (
    <section className="panel overflow-hidden">
      <div className="flex min-h-10 items-center border-b bg-sunken/60 pr-4">
        {picking ? (
          <PickBox {...picking} rows={rows} label={`Select all of ${title}`} />
        ) : (
          <span className="w-4 shrink-0" />
        )}
        <div className="flex min-w-0 grow flex-wrap items-center justify-between gap-x-3 py-1.5">
          <h2 className="flex min-w-0 items-center gap-1.5 font-semibold">
            <Icon
              role="img"
              aria-label={subsystem === "memory" ? "Memory" : "Skill"}
              className="size-4 shrink-0 text-muted"
            />
            <span className="truncate">{title}</span>
          </h2>
          <span className="truncate text-xs text-muted">
            {countOf(rows.length, "write")} · {agent}
          </span>
        </div>
      </div>
      <ul className="divide-y">
        {rows.map((row) => (
          <WriteRow key={row.id} row={row} picking={picking} />
        ))}
      </ul>
    </section>
  );
}
