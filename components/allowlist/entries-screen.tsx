"use client";

import { ListChecks, PlugZap } from "lucide-react";
import { useState, type ReactNode } from "react";
import type {
  AllowlistOverview,
  EntryRow,
  EntrySelection,
  ProfileLists,
} from "@/lib/features/allowlist/overview";
import { addressOf } from "../history/address";
import { useLive } from "../live/queries";
import { ProfileNotices } from "../staged/staged-header";
import { Chips } from "../ui/chips";
import { Empty } from "../ui/page";
import { Pager } from "../ui/pager";
import { AllowlistHeader } from "./allowlist-header";
import { EditSheet, NarrowSheet } from "./edit-sheets";
import { type EntryChoice, EntryItem } from "./entry-item";
import { FileFindings } from "./file-findings";
import { KeepSheet } from "./keep-sheet";
import { RecentChanges } from "./recent-changes";

const FILTERS: Record<EntrySelection, string> = {
  all: "All",
  open: "To review",
  kept: "Kept",
  removed: "Removed",
};

/** Mild findings about a file go beneath the entries. */
function isUrgent({ findings }: ProfileLists): boolean {
  return findings.some(({ severity }) => severity !== "low");
}

function NoEntries({ show, profiles }: { show: EntrySelection; profiles: ProfileLists[] }): ReactNode {
  if (profiles.length === 0) {
    return (
      <Empty icon={PlugZap} title="No companion is reporting">
        <p>
          The allowlist is in each profile’s config.yaml. Run <code>countersign connect</code> beside Hermes
          to review it here, or <code>countersign review HOME</code> to read it there.
        </p>
      </Empty>
    );
  }
  const unread = profiles.filter(({ parses }) => !parses).map(({ agent }) => agent);
  return (
    <Empty icon={ListChecks} title={show === "all" ? "No entries" : "None of these"}>
      <p>
        {unread.length > 0
          ? `The allowlist of ${unread.join(", ")} has not been read, so it may have some.`
          : "When someone answers “always” in Hermes, the entry is listed here, with what it lets through."}
      </p>
    </Empty>
  );
}

export function EntriesScreen({ initial }: { initial: AllowlistOverview }): ReactNode {
  const { show, profile } = initial;
  const params = { show, profile, page: String(initial.page) };
  const { entries, counts, profiles, changes, page, pages } = useLive("allowlist", initial, params);
  const [deciding, setDeciding] = useState<{ decision: EntryChoice; row: EntryRow }>();
  const close = (): void => setDeciding(undefined);
  const href = (change: Record<string, string>): string =>
    addressOf("/allowlist", { show, profile, ...change });
  const shown = profiles.filter(({ id }) => profile === "" || id === profile);

  return (
    <>
      <AllowlistHeader view="entries" />
      <p className="mb-4 text-muted">
        What Hermes runs without asking, the worst first. An entry grants nothing at this gate.
      </p>
      <ProfileNotices profiles={shown.map((each) => ({ ...each, ungated: [], problems: [] }))} />
      <RecentChanges changes={changes} />
      <div className="mb-4 grid grid-cols-1 gap-3 empty:hidden">
        {shown.filter(isUrgent).map((each) => (
          <FileFindings key={each.id} profile={each} />
        ))}
      </div>
      <div className="mb-2 flex flex-wrap justify-between gap-x-6 gap-y-1.5 empty:hidden">
        {counts.all + counts.removed > 0 && (
          <Chips
            label="Status"
            chips={(Object.keys(FILTERS) as EntrySelection[]).map((name) => ({
              label: `${FILTERS[name]} ${counts[name].toLocaleString("en")}`,
              href: href({ show: name }),
              current: name === show,
            }))}
          />
        )}
        {profiles.length > 1 && (
          <Chips
            label="Agent"
            chips={[{ id: "", agent: "Every agent" }, ...profiles].map(({ id, agent }) => ({
              label: agent.length > 36 ? `${agent.slice(0, 24)}…${agent.slice(-8)}` : agent,
              href: href({ profile: id }),
              current: id === profile,
            }))}
          />
        )}
      </div>
      {entries.length === 0 ? (
        <NoEntries show={show} profiles={shown} />
      ) : (
        <ul aria-label="Entries" className="panel divide-y">
          {entries.map((row) => (
            <li key={row.id}>
              <EntryItem
                row={row}
                editable={profiles.some(({ id, parses }) => id === row.profileId && parses)}
                onDecide={(decision) => setDeciding({ decision, row })}
              />
            </li>
          ))}
        </ul>
      )}
      <Pager
        links={{
          Previous: page > 1 && href({ page: String(page - 1) }),
          Next: page < pages && href({ page: String(page + 1) }),
        }}
      />
      <div className="mt-4 grid grid-cols-1 gap-3 empty:hidden">
        {shown
          .filter((each) => !isUrgent(each))
          .map((each) => (
            <FileFindings key={each.id} profile={each} />
          ))}
      </div>
      {deciding?.decision === "keep" && <KeepSheet row={deciding.row} onClose={close} />}
      {deciding?.decision === "narrow" && <NarrowSheet row={deciding.row} onClose={close} />}
      {deciding?.decision === "revoke" && (
        <EditSheet
          title="Revoke this entry?"
          edit={{ op: "revoke", id: deciding.row.id }}
          label="Revoke it"
          onDone={close}
        />
      )}
    </>
  );
}
