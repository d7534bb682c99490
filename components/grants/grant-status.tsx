"use client";

import { useState, type ReactNode } from "react";
import { endGrant } from "@/app/_actions/grants";
import type { WireGrant } from "@/lib/core/api/grants";
import { countOf } from "@/lib/core/text/words";
import { useConsole } from "../live/console-provider";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ConfirmSheet } from "../ui/confirm-sheet";
import { RelativeTime } from "../ui/time";

const ENDINGS = { expired: "Expired", used_up: "Used up", revoked: "Revoked" };

export function usesInWords({ uses, maxUses }: WireGrant): string {
  if (maxUses !== null) return `${uses} of ${countOf(maxUses, "use")}`;
  return uses === 0 ? "never used" : countOf(uses, "use");
}

/** When a grant ends, or how it did, and the way to end it now. */
export function GrantStatus({ grant }: { grant: WireGrant }): ReactNode {
  const { may } = useConsole();
  const [asking, setAsking] = useState(false);
  if (grant.status !== "live") return <Badge>{ENDINGS[grant.status]}</Badge>;
  return (
    <div className="flex shrink-0 items-center gap-2">
      <Badge tone="info">
        Ends <RelativeTime at={grant.expiresAt} />
      </Badge>
      {may("secure") && (
        <Button size="small" aria-label={`Revoke ${grant.name}`} onClick={() => setAsking(true)}>
          Revoke
        </Button>
      )}
      {asking && (
        <ConfirmSheet
          title="Revoke this grant?"
          verb="Revoke it"
          action={() => endGrant(grant.id)}
          onClose={() => setAsking(false)}
        >
          <p className="text-muted">
            “{grant.name}” stops at once and for good. The next call that it covered is judged without it.
          </p>
        </ConfirmSheet>
      )}
    </div>
  );
}
