"use client";

import { FileClock } from "lucide-react";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import type { QueryParams, QueryResult } from "@/app/_server/queries";
import type { VersionRow } from "@/lib/features/versions/read";
import { SessionLink } from "../history/session-link";
import { type FilteredProps, useLive, useRead } from "../live/queries";
import { MirrorStatus } from "../mirror/mirror-status";
import { Badge } from "../ui/badge";
import { Chips } from "../ui/chips";
import { CONTROL, Form } from "../ui/form";
import { Disclosure } from "../ui/disclosure";
import { TextLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { Empty } from "../ui/page";
import { Pager } from "../ui/pager";
import { RelativeTime } from "../ui/time";
import { FileDiff } from "./file-diff";
import { RestoreVersion } from "./restore-version";
import { StagedHeader } from "./staged-header";
import { VersionAccount } from "./version-account";
import { SOURCES } from "./version-sources";

const hrefOf = (params: QueryParams): string => `/staged/versions?${new URLSearchParams(params)}`;

function Change({ row }: { row: VersionRow }): ReactNode {
  const { data, error } = useRead(
    "version",
    { id: row.id },
    { staleTime: "static", refetchInterval: (query) => !query.state.data && 5000 },
  );
  return (
    <>
      <VersionAccount version={row} />
      <p className="flex flex-wrap gap-x-4 gap-y-2">
        {row.actionId && (
          <TextLink href={`/actions/${row.actionId}`}>
            {row.source === "approved"
              ? "The approval"
              : row.source === "released_call"
                ? "The call"
                : "The action"}
          </TextLink>
        )}
        {row.session && <SessionLink session={row.session} />}
        <TextLink href={hrefOf({ like: row.id })}>Every version of this file</TextLink>
      </p>
      <ErrorNotice message={error?.message} />
      {data === "withheld" ? (
        <p className="text-muted">A config can hold keys, so only a security lead sees its content.</p>
      ) : data === "expired" ? (
        <p className="text-muted">
          This version is older than the retention period, so its content is not kept.
        </p>
      ) : data ? (
        <FileDiff file={data} />
      ) : (
        !error && (
          <p className="text-muted">
            {data === null ? "The companion has not sent this content." : "Loading…"}
          </p>
        )
      )}
      <RestoreVersion row={row} />
    </>
  );
}

function Version({ row }: { row: VersionRow }): ReactNode {
  return (
    <Disclosure
      row={
        <span className="flex min-w-0 grow flex-wrap items-center gap-x-3 gap-y-1">
          <span className="min-w-0 grow basis-64">
            <code className="block text-[13px] font-medium">{row.path}</code>
            <span className="text-xs text-muted">
              {row.source === "baseline" ? "seen" : row.change} <RelativeTime at={row.at} /> · {row.agent}
              {row.approver &&
                row.source !== "undo" &&
                ` · ${row.source === "console" ? "by" : "approved by"} ${row.approver}`}
            </span>
          </span>
          <Badge {...SOURCES[row.source]} />
        </span>
      }
    >
      <Change row={row} />
    </Disclosure>
  );
}

type Props = FilteredProps<"versions"> & { mirror: QueryResult<"mirror"> };

export function VersionsScreen({ initial, filter, mirror }: Props): ReactNode {
  const router = useRouter();
  const { items, page, more } = useLive("versions", initial, { ...filter, page: String(initial.page) });
  const pageHref = (number: number): string => hrefOf({ ...filter, page: String(number) });
  const filtered = Object.keys(filter).length > 0;
  return (
    <>
      <StagedHeader view="versions" />
      <MirrorStatus initial={mirror} />
      <div className="mb-3 flex flex-wrap items-center justify-between gap-2">
        <Chips
          label="Route"
          chips={[
            { label: "All changes", href: "/staged/versions", current: !filtered },
            { label: "Outside the console", href: hrefOf({ outside: "1" }), current: "outside" in filter },
          ]}
        />
        <div className="max-sm:w-full">
          <Form onSubmit={({ search = "" }) => router.push(hrefOf({ search }))} className="flex">
            <input
              key={filter.search}
              type="search"
              name="search"
              defaultValue={filter.search}
              maxLength={200}
              aria-label="Find a file"
              placeholder="Find a file"
              className={`${CONTROL} w-full placeholder:text-muted`}
            />
          </Form>
        </div>
      </div>
      {items.length === 0 ? (
        <Empty icon={FileClock} title={filtered ? "No version matches" : "No change yet"}>
          <p>
            The companion keeps every version of each skill and memory file. Find a file by its name to see it
            as it was first seen.
          </p>
        </Empty>
      ) : (
        <div className="panel divide-y">
          {items.map((row) => (
            <Version key={row.id} row={row} />
          ))}
        </div>
      )}
      <Pager links={{ Newer: page > 1 && pageHref(page - 1), Older: more && pageHref(page + 1) }} />
    </>
  );
}
