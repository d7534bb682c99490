"use client";

import type { ReactNode } from "react";
import { testEndpoint, unlinkEndpoint } from "@/app/_actions/channels";
import type { Channels as Listed, EndpointRow } from "@/lib/features/channels/list";
import { useConsole } from "../live/console-provider";
import { useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { Row } from "../settings/row";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { EnablePush } from "./enable-push";
import { LinkChat } from "./link-chat";

function Endpoint({ endpoint, channel }: { endpoint: EndpointRow; channel: string }): ReactNode {
  const { id, label, person, own, sentAt, failure } = endpoint;
  const testing = useAct(testEndpoint);
  const removing = useAct(unlinkEndpoint);
  let state: ReactNode = sentAt ? (
    <>
      Last message <RelativeTime at={sentAt} />
    </>
  ) : (
    "Nothing sent yet"
  );
  if (testing.value) state = "The service took the test. It should arrive in a moment.";
  state = removing.error ?? testing.error ?? failure ?? state;
  return (
    <Row
      title={`${channel}: ${label}`}
      badge={failure && <Badge tone="danger">Failing</Badge>}
      status={
        <>
          {person && !own && `${person} · `}
          {testing.pending ? "Sending…" : state}
        </>
      }
    >
      <div className="flex flex-wrap justify-end gap-x-1">
        <Button
          size="small"
          aria-label={`Test ${label}`}
          disabled={testing.pending}
          onClick={() => testing.run(id)}
        >
          Test
        </Button>
        {person && (
          <Button
            look="quiet"
            size="small"
            aria-label={`Remove ${label}`}
            disabled={removing.pending}
            onClick={() => removing.run(id)}
          >
            Remove
          </Button>
        )}
      </div>
    </Row>
  );
}

export function Channels({ initial }: { initial: Listed }): ReactNode {
  const { channels, endpoints } = useLive("channels", initial);
  const { may } = useConsole();
  const labelOf = ({ channel }: EndpointRow): string => channels.find(({ name }) => name === channel)!.label;
  const rows = (own: boolean): ReactNode =>
    endpoints
      .filter((endpoint) => endpoint.own === own)
      .map((endpoint) => <Endpoint key={endpoint.id} endpoint={endpoint} channel={labelOf(endpoint)} />);
  return (
    <>
      {may("decide") && (
        <Section title="Notifications" lead="Where you are told when an action waits for you.">
          <ul className="panel divide-y">
            {rows(true)}
            <EnablePush linked={endpoints.map(({ id }) => id)} />
            {channels.map(
              ({ linking, ...chat }) => linking && <LinkChat key={chat.name} linking={linking} {...chat} />,
            )}
          </ul>
        </Section>
      )}
      {may("manage") && (
        <Section title="Channels" lead="Where everyone else is told.">
          <ul className="panel divide-y empty:hidden">
            {rows(false)}
            {channels.map(
              ({ name, label, missing }) =>
                missing && <Row key={name} title={label} badge={<Badge>Off</Badge>} detail={missing} />,
            )}
          </ul>
        </Section>
      )}
    </>
  );
}
