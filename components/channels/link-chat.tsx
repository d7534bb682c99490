"use client";

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { getLinkCode, isLinkCodeUnused } from "@/app/_actions/channels";
import type { LinkCode } from "@/lib/core/api/devices";
import type { ChannelRow } from "@/lib/features/channels/list";
import { useAct } from "../live/use-act";
import { Row } from "../settings/row";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { CopyBox } from "../ui/copy-box";
import { Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";

const CHECK_MS = 2000;

type Chat = Required<ChannelRow>;

function Linking({ name, label, linking, code, expiresAt }: Chat & LinkCode): ReactNode {
  const { data: state = "waiting" } = useQuery({
    queryKey: ["link-code", name, expiresAt],
    refetchInterval: ({ state }) => (state.data ?? "waiting") === "waiting" && CHECK_MS,
    async queryFn() {
      const unused = await isLinkCodeUnused(name);
      if (unused.ok && !unused.value) return "linked";
      return Date.parse(expiresAt) < Date.now() ? "expired" : "waiting";
    },
  });
  if (state === "linked") return <Notice tone="good">Linked. Requests will now reach you on {label}.</Notice>;
  if (state === "expired") return <Notice>The code has expired. Close this and get another.</Notice>;
  return (
    <>
      <p>{linking.instruction}</p>
      <CopyBox text={code} />
      <p className="text-muted">
        It works once, for 10 minutes. Whoever sends it can decide in your name, so do not share it.
      </p>
    </>
  );
}

/** A row of the list of ways to be reached. */
export function LinkChat(chat: Chat): ReactNode {
  const { name, label, linking, missing } = chat;
  const { run, reset, pending, value, error } = useAct(getLinkCode);
  const detail = missing
    ? "An admin has to set it up first."
    : "Approve or reject with a button in the message.";
  return (
    <Row title={label} badge={missing && <Badge>Off</Badge>} status={error ?? detail}>
      {!missing && (
        <Button size="small" disabled={pending} onClick={() => run(name)}>
          Link a {linking.noun}
        </Button>
      )}
      {value && (
        <Sheet title={`Link ${label}`} onClose={reset}>
          <Linking {...chat} {...value} />
        </Sheet>
      )}
    </Row>
  );
}
