import { ShieldAlert, ShieldCheck, ShieldOff, ShieldQuestion, Snowflake } from "lucide-react";
import type { ReactNode } from "react";
import type { HookAgent } from "@/lib/core/agents/agent";
import { hookAgentOf } from "@/lib/core/agents/all";
import type { AgentRow, Protection } from "@/lib/features/agents/list";
import { Badge, type Look } from "../ui/badge";
import { Link } from "../ui/link";
import { RelativeTime } from "../ui/time";

const PROTECTIONS: Record<Protection, Look & { advice: string }> = {
  protected: {
    label: "Protected",
    tone: "good",
    icon: ShieldCheck,
    advice: "A real call has come since the gate last changed, and it reports no way round it.",
  },
  mistakes_only: {
    label: "Guarded against mistakes only",
    tone: "warn",
    icon: ShieldAlert,
    advice:
      "Its OS user can reach the console’s data folder. To guard against more, run the console as another user or on another machine.",
  },
  other_hooks: {
    label: "Not protected",
    tone: "danger",
    icon: ShieldAlert,
    advice: "Other hooks there could change a call or override a block:",
  },
  unverified: {
    label: "Not verified",
    tone: "neutral",
    icon: ShieldQuestion,
    advice:
      "Calls come through the gate, but nothing says whether there is a way round it. For Hermes, run countersign doctor.",
  },
  not_enforced: {
    label: "Not enforced",
    tone: "warn",
    icon: ShieldOff,
    advice: "Its mode in the policy releases risky calls without asking anyone.",
  },
  not_loaded: {
    label: "Not protected",
    tone: "danger",
    icon: ShieldOff,
    advice: "Hermes will not load the gate.",
  },
  not_connected: {
    label: "Not protected",
    tone: "warn",
    icon: ShieldOff,
    advice:
      "Its companion reports this profile, but it was never connected, so none of its calls is checked.",
  },
  no_calls: {
    label: "Not protected yet",
    tone: "warn",
    icon: ShieldQuestion,
    advice:
      "Restart Hermes and ask it to list a folder. If nothing shows here, run countersign doctor, whose own probe does not count.",
  },
  disconnected: {
    label: "Disconnected",
    tone: "neutral",
    icon: ShieldOff,
    advice: "It has no token, so it cannot ask this console anything.",
  },
};

function hookAdvice({ title }: HookAgent): Partial<Record<Protection, string>> {
  return {
    no_calls: `Restart ${title} and ask it to list a folder.`,
    unverified: `Calls come through the gate. A project or a plugin can give ${title} other hooks, which are not seen from here.`,
  };
}

export function ProtectionBadges({ agent }: { agent: AgentRow }): ReactNode {
  return (
    <div className="flex flex-wrap gap-2">
      {agent.frozen && <Badge tone="info" icon={Snowflake} label="Frozen" />}
      <Badge {...PROTECTIONS[agent.protection]} />
    </div>
  );
}

/** Why the agent has its badge, and the facts behind that. */
export function ProtectionDetails({ agent }: { agent: AgentRow }): ReactNode {
  const { frozen, protection, awaitsCall } = agent;
  const hooked = hookAgentOf(agent.adapter);
  const advice = (hooked && hookAdvice(hooked)[protection]) ?? PROTECTIONS[protection].advice;
  const when = (at: string | null): ReactNode => (at ? <RelativeTime at={at} /> : "Never");
  const facts = {
    "Last call": when(agent.lastCallAt),
    "Probe stopped": when(agent.lastProbeAt),
    Mode: agent.mode,
    Host: agent.host,
    Adapter: agent.adapter,
  };
  return (
    <>
      {frozen && (
        <p>
          Frozen by {frozen.by} <RelativeTime at={frozen.at} />, so each of its calls is blocked.
          {frozen.reason && ` “${frozen.reason}”`}
        </p>
      )}
      <p className="text-muted">
        {protection === "no_calls" && awaitsCall && (
          <>
            Waiting for a real call: none has come through the gate since {awaitsCall.since},{" "}
            <RelativeTime at={awaitsCall.at} />.{" "}
          </>
        )}
        {advice} {protection === "not_loaded" && agent.gateFault}
        {protection === "other_hooks" && <code className="text-[13px]">{agent.otherHooks?.join(", ")}</code>}
        {protection === "not_enforced" && agent.mode === "observe" && (
          <Link href={`/allowlist/observe?agent=${agent.id}`} className="link text-ink">
            See what would have been held
          </Link>
        )}
      </p>
      <dl className="flex flex-wrap gap-x-8 gap-y-2">
        {Object.entries(facts)
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <div key={name}>
              <dt className="text-xs text-muted">{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
      </dl>
    </>
  );
}
