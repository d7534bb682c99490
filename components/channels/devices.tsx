"use client";

import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { makePairingCode, unpair } from "@/app/_actions/devices";
import type { Device, PairingCode } from "@/lib/core/api/devices";
import { countOf } from "@/lib/core/text/words";
import { useNow } from "../live/console-provider";
import { useRead } from "../live/queries";
import { useAct } from "../live/use-act";
import { Row } from "../settings/row";
import { LastUse } from "../settings/tokens";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { ConfirmSheet } from "../ui/confirm-sheet";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { Sheet } from "../ui/sheet";
import { RelativeTime } from "../ui/time";

interface PairProps extends PairingCode {
  address: string;
  devices: Device[];
  onClose: () => void;
}

function PairSheet({ code, expiresAt, address, devices, onClose }: PairProps): ReactNode {
  const [known] = useState(devices.map(({ id }) => id));
  const paired = devices.find(({ id, isOwn }) => isOwn && !known.includes(id));
  const secondsLeft = (Date.parse(expiresAt) - useNow()) / 1000;
  return (
    <Sheet title="Pair an app" onClose={onClose}>
      {paired ? (
        <Notice tone="good">{paired.name} is paired, and can decide in your name.</Notice>
      ) : secondsLeft <= 0 ? (
        <Notice>The code has expired. Close this and make another.</Notice>
      ) : (
        <>
          <p className="text-muted">
            Type this code into the app. If it asks for an address, give <code>{address}</code>
          </p>
          <p className="rounded-lg bg-sunken py-4 text-center font-mono text-2xl font-semibold tracking-widest select-all">
            {code}
          </p>
          <p className="text-muted">
            It works once, within {countOf(Math.max(1, Math.round(secondsLeft / 60)), "minute")}. Whoever uses
            it can decide in your name, so never give it to an agent.
          </p>
        </>
      )}
    </Sheet>
  );
}

/** A section: the apps that a person has paired, or for an admin everyone's. */
export function Devices(): ReactNode {
  const { data, isError } = useRead("devices");
  const pairing = useAct(makePairingCode);
  const [leaving, setLeaving] = useState<Device>();
  if (data && !data.mayPair && data.devices.length === 0) return null;
  const pairButton = data?.mayPair && (
    <Button size="small" disabled={pairing.pending} onClick={() => pairing.run()}>
      <Plus aria-hidden />
      Pair an app
    </Button>
  );
  return (
    <Section title="Paired apps" lead="To decide from an app such as your CRM." action={pairButton}>
      <ErrorNotice message={pairing.error} />
      {!data && isError ? (
        <ErrorNotice message="The paired apps could not be loaded." />
      ) : !data?.devices.length ? (
        <p className="panel px-4 py-3 text-muted">{data ? "No app is paired." : "Loading…"}</p>
      ) : (
        <ul className="panel divide-y">
          {data.devices.map((device) => (
            <Row
              key={device.id}
              title={device.name}
              badge={!device.isOwn && <Badge>{device.owner}</Badge>}
              detail={
                <>
                  Paired <RelativeTime at={device.createdAt} /> · <LastUse at={device.lastUsedAt} />
                </>
              }
            >
              <Button size="small" aria-label={`Unpair ${device.name}`} onClick={() => setLeaving(device)}>
                Unpair
              </Button>
            </Row>
          ))}
        </ul>
      )}
      {data && pairing.value && (
        <PairSheet {...pairing.value} address={data.address} devices={data.devices} onClose={pairing.reset} />
      )}
      {leaving && (
        <ConfirmSheet
          title={`Unpair ${leaving.name}?`}
          verb="Unpair it"
          action={() => unpair(leaving.id)}
          onClose={() => setLeaving(undefined)}
        >
          <p className="text-muted">
            It stops seeing and deciding requests at once. Pairing it again takes a new code.
          </p>
        </ConfirmSheet>
      )}
    </Section>
  );
}
