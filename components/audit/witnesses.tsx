import { CircleAlert, CircleCheck, EyeOff } from "lucide-react";
import type { ReactNode } from "react";
import { countOf } from "@/lib/core/text/words";
import type { WitnessState } from "@/lib/features/audit/witness";
import { Badge } from "../ui/badge";
import { Empty, Section } from "../ui/page";
import { RelativeTime } from "../ui/time";

function Witness({ witness: { kind, place, sent, failing } }: { witness: WitnessState }): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-1 p-4">
      <div className="flex items-start justify-between gap-3">
        <p className="min-w-0 font-medium">
          {kind === "file" ? "File" : "Webhook"} <code className="text-[13px] font-normal">{place}</code>
        </p>
        {failing ? (
          <Badge tone="warn" icon={CircleAlert} label="Failing" />
        ) : sent ? (
          <Badge tone="good" icon={CircleCheck} label="Working" />
        ) : (
          <Badge>Not tried yet</Badge>
        )}
      </div>
      {failing && (
        <p className="text-warn">
          First failed <RelativeTime at={failing.since} />: {failing.cause}
        </p>
      )}
      <p className="text-muted">
        {sent ? (
          <>
            Took a checkpoint of {countOf(sent.size, "record")} <RelativeTime at={sent.at} />.
          </>
        ) : (
          "It has taken nothing since this console started."
        )}
      </p>
    </li>
  );
}

export function Witnesses({ witnesses }: { witnesses: WitnessState[] }): ReactNode {
  return (
    <Section
      title="Witnesses"
      lead="Someone with the console’s secret could sign a rewritten log. Only a checkpoint kept elsewhere shows that."
    >
      {witnesses.length === 0 ? (
        <Empty icon={EyeOff} title="No witness is set">
          <p>
            The operator sets <code className="text-[13px]">COUNTERSIGN_WITNESS_FILE</code> or{" "}
            <code className="text-[13px]">COUNTERSIGN_WITNESS_URL</code> where the console runs. Until then,
            save a checkpoint now and then.
          </p>
        </Empty>
      ) : (
        <ul className="panel divide-y">
          {witnesses.map((witness) => (
            <Witness key={witness.kind} witness={witness} />
          ))}
        </ul>
      )}
    </Section>
  );
}
