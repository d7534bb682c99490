"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { getWhatsAppCode, isWhatsAppCodeUnused } from "@/app/_actions/whatsapp";
import type { LinkCode } from "@/lib/core/api/devices";
import { useAct } from "../live/use-act";
import { Row } from "../settings/row";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { CopyBox } from "../ui/copy-box";
import { Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";

const CHECK_MS = 2000;

function Linking({ code, expiresAt }: LinkCode): ReactNode {
  const { data: state = "waiting" } = useQuery({
    queryKey: ["whatsapp-code", expiresAt],
    refetchInterval: ({ state }) => (state.data ?? "waiting") === "waiting" && CHECK_MS,
    async queryFn() {
      const unused = await isWhatsAppCodeUnused();
      if (unused.ok && !unused.value) return "linked";
      return Date.parse(expiresAt) < Date.now() ? "expired" : "waiting";
    },
  });
  if (state === "linked")
    return <Notice tone="good">Linked. Requests will now reach you on WhatsApp.</Notice>;
  if (state === "expired") return <Notice>The code has expired. Close this and get another.</Notice>;
  return (
    <>
      <p>From your own WhatsApp, send this code to your company’s WhatsApp Business number.</p>
      <CopyBox text={code} />
      <p className="text-muted">
        It works once, for 10 minutes. Whoever sends it can decide in your name, so do not share it.
      </p>
    </>
  );
}

/** A row of the list of ways to be reached. */
export function LinkWhatsApp({ missing }: { missing: string | null }): ReactNode {
  const { run, reset, pending, value, error } = useAct(getWhatsAppCode);
  const detail = missing
    ? "An admin has to set it up first."
    : "Approve or reject with a button in the message.";
  return (
    <Row
      title="WhatsApp"
      badge={missing && <Badge>Off</Badge>}
      detail={<span role="status">{error ?? detail}</span>}
    >
      {!missing && (
        <Button size="small" disabled={pending} onClick={() => run()}>
          Link a number
        </Button>
      )}
      {value && (
        <Sheet title="Link WhatsApp" onClose={reset}>
          <Linking {...value} />
        </Sheet>
      )}
    </Row>
  );
}
