"use client";

import { FileDiff, PlugZap, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { rejectMany } from "@/app/_actions/gate";
import { countOf } from "@/lib/core/text/words";
import type { StagedList, StagedRow, StagedSelection } from "@/lib/features/staged/list";
import type { ProfileRow } from "@/lib/profiles/list-hosts";
import { ActButton } from "../live/act-button";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Chips } from "../ui/chips";
import { Field, Form } from "../ui/form";
import { Notice } from "../ui/notice";
import { Empty } from "../ui/page";
import { Pager } from "../ui/pager";
import { Sheet } from "../ui/sheet";
import { ProfileNotices, StagedHeader } from "./staged-header";
import { PickBox, WriteGroup, type Picking } from "./write-group";

const FILTERS = { waiting: "All", ready: "Ready", stuck: "Cannot apply" } as const;

function RejectSheet({ rows, onClose }: { rows: StagedRow[]; onClose: () => void }): ReactNode {
  // As they were when the sheet opened, since the list empties as they are rejected.
  const [writes] = useState(() => rows.map(({ id, nonce }) => ({ id, nonce: nonce! })));
  const rejecting = useAct(rejectMany, ({ skipped }) => skipped === 0 && onClose());
  return (
    <Sheet title={`Reject ${countOf(writes.length, "write")}?`} onClose={onClose}>
      {rejecting.value ? (
        <Notice tone="warn">
          {rejecting.value.rejected} rejected. {rejecting.value.skipped} changed or were decided meanwhile,
          and were left as they are.
        </Notice>
      ) : (
        <Form onSubmit={({ reason }) => rejecting.run({ writes, reason })}>
          <p className="text-muted">
            Their records are removed from the agent’s machine. Their content stays here, under Decided,
            unless it is over 1 MiB or could not be read.
          </p>
          <Field label="Reason (optional)" name="reason" maxLength={1000} autoComplete="off" />
          <ActButton act={rejecting} label={rejecting.pending ? "Rejecting…" : "Reject them"} look="danger" />
        </Form>
      )}
    </Sheet>
  );
}

function NoWrites({ show, profiles }: { show: StagedSelection; profiles: ProfileRow[] }): ReactNode {
  if (profiles.length === 0) {
    return (
      <Empty icon={PlugZap} title="No companion is reporting">
        <p>
          Staged writes wait on the agent’s machine. Run <code>countersign connect</code> there to see them
          here.
        </p>
      </Empty>
    );
  }
  return (
    <Empty
      icon={FileDiff}
      title={
        show === "decided"
          ? "Nothing has been decided yet"
          : show === "waiting"
            ? "Nothing to review"
            : "None of these"
      }
    >
      <p>
        When an agent stages a change to a skill or to its memory, it is listed under To review with its diff.
      </p>
    </Empty>
  );
}

interface Props {
  initial: StagedList;
  initialProfiles: ProfileRow[];
}

export function StagedScreen({ initial, initialProfiles }: Props): ReactNode {
  const { show } = initial;
  const { groups, page, pages, counts } = useLive("staged", initial, { show, page: String(initial.page) });
  const profiles = useLive("profiles", initialProfiles);
  const [picked, setPicked] = useState<ReadonlySet<string>>(new Set());
  const [rejecting, setRejecting] = useState(false);
  const pick: Picking["pick"] = (ids, on) =>
    setPicked(new Set(on ? [...picked, ...ids] : [...picked].filter((id) => !ids.includes(id))));
  const picking = useConsole().may("secure") && show !== "decided" ? { picked, pick } : undefined;
  // A record that names no target cannot be reviewed, so it goes below those that can.
  const ordered =
    show === "decided"
      ? groups
      : [...groups].sort((one, other) => Number(!one.target) - Number(!other.target));
  const rows = groups.flatMap((group) => group.rows);
  const chosen = rows.filter(({ id, nonce }) => nonce && picked.has(id));
  const pageHref = (number: number): string => `/staged?show=${show}&page=${number}`;

  return (
    <>
      <StagedHeader view={show === "decided" ? "decided" : "review"} />
      {show !== "decided" && (
        <p className="mb-3 text-muted">
          Changes that agents want to make to their own skills and memory. Each waits for a security lead.
        </p>
      )}
      <ProfileNotices profiles={profiles} />
      {show !== "decided" && counts.waiting > 0 && (
        <div className="mb-2 flex items-start pl-px [&>nav]:mt-1">
          {picking && <PickBox {...picking} rows={rows} label="Select all on this page" />}
          <Chips
            label="Status"
            chips={(Object.keys(FILTERS) as (keyof typeof FILTERS)[]).map((filter) => ({
              label: `${FILTERS[filter]} ${counts[filter].toLocaleString("en")}`,
              href: `/staged?show=${filter}`,
              current: filter === show,
            }))}
          />
        </div>
      )}
      {groups.length === 0 && <NoWrites show={show} profiles={profiles} />}
      <div className="grid grid-cols-1 gap-3">
        {ordered.map((group) => (
          <WriteGroup key={group.key} group={group} picking={picking} />
        ))}
      </div>
      {pages > 1 && (
        <p className="mt-3 text-right text-muted">
          Page {page} of {pages}
        </p>
      )}
      <Pager links={{ Previous: page > 1 && pageHref(page - 1), Next: page < pages && pageHref(page + 1) }} />
      {chosen.length > 0 && (
        <div className="panel sticky bottom-[calc(var(--tab-bar)+0.75rem)] mt-3 flex items-center justify-between gap-3 py-2 pr-2 pl-4 shadow-lg">
          <span className="font-medium">{chosen.length} selected</span>
          <Button onClick={() => setRejecting(true)}>
            <X aria-hidden className="text-danger" />
            Reject selected
          </Button>
        </div>
      )}
      {rejecting && <RejectSheet rows={chosen} onClose={() => setRejecting(false)} />}
    </>
  );
}
