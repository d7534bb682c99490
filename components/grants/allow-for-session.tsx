"use client";

import type { ReactNode } from "react";
import { allowAgain, endGrant } from "@/app/_actions/grants";
import type { ActionCard } from "@/lib/actions/card";
import { GRANT_LIMITS } from "@/lib/core/api/grants";
import { kindInWords } from "@/lib/core/grants/scope";
import { useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { TextLink } from "../ui/link";
import { ErrorNotice } from "../ui/notice";
import { RelativeTime } from "../ui/time";
import { grantHref } from "./links";

/** Under a call that a person approved: allow the identical call for the rest of its session. Nothing where that is not possible. */
export function AllowForSession({ card }: { card: ActionCard }): ReactNode {
  const { data: offer } = useRead(
    "sessionOffer",
    { id: card.id },
    { enabled: card.kind === "tool_call" && card.session !== null && card.decidedBy?.kind === "person" },
  );
  const allowing = useAct(allowAgain);
  const ending = useAct(endGrant);
  if (!offer) return null;
  const { grant } = offer;
  if (offer.holdsSecret)
    return <p className="text-xs text-muted">This call holds a secret, so it needs a person each time.</p>;
  if (!grant && !offer.possible) return null;
  return (
    <div className="grid grid-cols-1 gap-2">
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-2">
        <p role="status" className="grow basis-56 text-xs text-muted">
          {grant ? (
            <>
              <TextLink href={grantHref(grant.id)}>
                {grant.status === "live" ? "Allowed for this session" : "No longer allowed for this session"}
              </TextLink>
              {grant.kind && `: ${kindInWords(grant)}`}
              {grant.status === "live" && (
                <>
                  . Ends <RelativeTime at={grant.expiresAt} />.
                </>
              )}
            </>
          ) : (
            `You can let this exact call run again without asking: in this session, for ${GRANT_LIMITS.sessionHours} hours at most.`
          )}
        </p>
        {offer.possible && (
          <Button size="small" disabled={allowing.pending} onClick={() => allowing.run(card.id)}>
            Allow again this session
          </Button>
        )}
        {grant?.status === "live" && offer.mayRevoke && (
          <Button size="small" disabled={ending.pending} onClick={() => ending.run(grant.id)}>
            Stop allowing
          </Button>
        )}
      </div>
      <ErrorNotice message={allowing.error ?? ending.error} />
    </div>
  );
}
