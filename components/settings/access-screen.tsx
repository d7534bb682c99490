"use client";

import { useState, type ReactNode } from "react";
import { confirmListed, revokeListed } from "@/app/_actions/access";
import type { AccessItem, AccessList } from "@/lib/core/api/access";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ConfirmSheet } from "../ui/confirm-sheet";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { Row } from "./row";

const KINDS: { kind: AccessItem["kind"]; title: string; verb: string }[] = [
  { kind: "person", title: "People", verb: "Deactivate" },
  { kind: "token", title: "Tokens", verb: "Revoke" },
  { kind: "device", title: "Paired apps", verb: "Unpair" },
  { kind: "channel", title: "Linked numbers and browsers", verb: "Unlink" },
  { kind: "grant", title: "Grants", verb: "Revoke" },
];

export function AccessScreen({ initial }: { initial: AccessList }): ReactNode {
  const { items, digest, restoredFrom } = useLive("access", initial);
  const { frozen } = useConsole().status;
  const [chosen, setChosen] = useState<AccessItem & { verb: string }>();
  const confirming = useAct(confirmListed);
  return (
    <>
      {restoredFrom && (
        <p className="text-muted">
          The backup was taken <RelativeTime at={restoredFrom} />. Whatever was revoked after that is back,
          and so are old roles and passwords. Revoke it again, then confirm below.
        </p>
      )}
      {KINDS.map(({ kind, title, verb }) => {
        const listed = items.filter((item) => item.kind === kind);
        return (
          <Section key={kind} title={title}>
            <ul className="panel divide-y">
              {listed.map((item) => (
                <Row key={item.id} title={item.name} detail={item.detail}>
                  <Button
                    size="small"
                    aria-label={`${verb} ${item.name} (${item.detail})`}
                    onClick={() => setChosen({ ...item, verb })}
                  >
                    {verb}
                  </Button>
                </Row>
              ))}
              {listed.length === 0 && <li className="px-4 py-3 text-muted">None.</li>}
            </ul>
          </Section>
        );
      })}
      <div className="mt-8 grid gap-3 empty:hidden">
        <ErrorNotice message={confirming.error} />
        {restoredFrom && (
          <Button
            look="solid"
            size="thumb"
            disabled={confirming.pending}
            onClick={() => confirming.run(digest)}
          >
            {frozen?.by ? "Confirm this list" : "Confirm this list and lift the freeze"}
          </Button>
        )}
        {confirming.value && (
          <Notice tone="good">
            Confirmed. People can get in again
            {confirming.value.frozen
              ? ". A freeze that a person set is still on."
              : ", and the freeze is lifted."}
          </Notice>
        )}
      </div>
      {chosen && (
        <ConfirmSheet
          title={`${chosen.verb} ${chosen.name}?`}
          verb={`${chosen.verb} now`}
          action={() => revokeListed(chosen.id)}
          onClose={() => setChosen(undefined)}
        >
          <p className="text-muted">{chosen.detail}</p>
          <p className="text-muted">
            {chosen.kind === "person"
              ? "Their tokens, apps and numbers stop with them. You can reactivate them in Settings."
              : "It stops working at once and for good."}
          </p>
        </ConfirmSheet>
      )}
    </>
  );
}
