"use client";

import { useState, type ReactNode } from "react";
import { keep } from "@/app/_actions/allowlist";
import type { WireAllowlistEntry } from "@/lib/core/api/allowlist";
import { ActButton } from "../live/act-button";
import { useConsole, useNow } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Field, Form } from "../ui/form";
import { ButtonLink } from "../ui/link";
import { Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { Day, ENTRY_TEXT } from "./labels";

const REVIEW_DAYS = 90;

/** A rule key is no pattern, and a masked entry is not the real one, so for those the lead writes it. */
export function grantHref({ entry, kind, agent, kept }: WireAllowlistEntry): string {
  const pattern = kind === "rule_key" || entry.includes("•") ? "" : entry;
  return `/allowlist/grants/new?${new URLSearchParams({ pattern, agent: agent.id, reason: kept?.reason ?? "" })}`;
}

export function KeepSheet({ row, onClose }: { row: WireAllowlistEntry; onClose: () => void }): ReactNode {
  const { me } = useConsole();
  const [now] = useState(useNow());
  const inDays = (days: number): string => new Date(now + days * 86_400_000).toISOString().slice(0, 10);
  const keeping = useAct(keep);
  const kept = keeping.value?.kept;
  return (
    <Sheet title="Keep this entry" onClose={onClose}>
      <p className={ENTRY_TEXT}>{row.entry}</p>
      {keeping.value && kept ? (
        <>
          <Notice tone="good">
            Kept. {kept.owner} reviews it again by <Day on={kept.reviewOn} />.
          </Notice>
          <p className="text-muted">
            The entry grants nothing at this gate, because the agent can write that file. A grant does, with a
            scope and an expiry.
          </p>
          <ButtonLink href={grantHref(keeping.value)} size="thumb">
            Make it a grant
          </ButtonLink>
          <Button look="solid" size="thumb" onClick={onClose}>
            Done
          </Button>
        </>
      ) : (
        <Form onSubmit={(fields) => keeping.run(row.id, fields)}>
          <Field
            label="Owner"
            name="owner"
            defaultValue={row.kept?.owner ?? me.name}
            maxLength={120}
            required
          />
          <Field
            label="Reason"
            name="reason"
            defaultValue={row.kept?.reason}
            maxLength={1000}
            autoComplete="off"
            required
          />
          <Field
            label="Review by"
            name="reviewOn"
            type="date"
            min={inDays(0)}
            defaultValue={inDays(REVIEW_DAYS)}
            required
          />
          <ActButton act={keeping} label={keeping.pending ? "Saving…" : "Keep it"} />
        </Form>
      )}
    </Sheet>
  );
}
