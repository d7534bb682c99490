"use client";

import { Plus, Ticket } from "lucide-react";
import type { ReactNode } from "react";
import { AllowlistHeader } from "../allowlist/allowlist-header";
import { useConsole } from "../live/console-provider";
import { type FilteredProps, useLive } from "../live/queries";
import { Chips } from "../ui/chips";
import { ButtonLink, Link, TextLink } from "../ui/link";
import { Empty } from "../ui/page";
import { Pager } from "../ui/pager";
import { grantHref, GRANTS_PATH } from "./links";
import { GrantStatus, usesInWords } from "./grant-status";

/** A grant that was given no name is named after its pattern, which need not be said twice. */
function scopeBelowName({ name, scope }: { name: string; scope: string }): string {
  const repeated = `${name} · `;
  return scope.startsWith(repeated) ? scope.slice(repeated.length) : scope;
}

export function GrantsScreen({ initial, filter }: FilteredProps<"grants">): ReactNode {
  const { items, next } = useLive("grants", initial, filter);
  const { may } = useConsole();
  const ended = filter.show === "ended";
  const first = `${GRANTS_PATH}?show=${ended ? "ended" : "live"}`;
  const newGrant = may("secure") && (
    <ButtonLink href={`${GRANTS_PATH}/new`} look="solid">
      <Plus aria-hidden />
      New grant
    </ButtonLink>
  );
  return (
    <>
      <AllowlistHeader view="grants" action={newGrant} />
      <div className="mb-3">
        <Chips
          label="Show"
          chips={[
            { label: "In force", href: GRANTS_PATH, current: !ended },
            { label: "Ended", href: `${GRANTS_PATH}?show=ended`, current: ended },
          ]}
        />
      </div>
      {items.length === 0 ? (
        <Empty icon={Ticket} title={ended ? "No grant has ended" : "No grant is in force"}>
          <p>
            A grant lets one kind of call through without a person, for a set time. A security lead can write
            one, or start from the{" "}
            <TextLink href="/allowlist/suggestions">approvals that people keep giving</TextLink>.
          </p>
        </Empty>
      ) : (
        <ul aria-label="Grants" className="panel divide-y">
          {items.map((grant) => (
            <li key={grant.id} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
              <div className="grid min-w-0 grow basis-72 grid-cols-1 justify-items-start gap-0.5">
                <Link href={grantHref(grant.id)} className="link font-medium">
                  {grant.name}
                </Link>
                <p className="text-muted">{scopeBelowName(grant)}</p>
                <p className="text-xs text-muted">
                  {grant.agent ?? "Every agent"} · {usesInWords(grant)} · made by {grant.createdBy}
                </p>
              </div>
              <GrantStatus grant={grant} />
            </li>
          ))}
        </ul>
      )}
      <Pager links={{ Newest: filter.cursor && first, Older: next && `${first}&cursor=${next}` }} />
    </>
  );
}
