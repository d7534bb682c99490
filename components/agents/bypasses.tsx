import type { ReactNode } from "react";
import { HOLD_SCORE } from "@/lib/core/risk/types";
import type { AgentPosture } from "@/lib/features/posture/read";
import { Badge } from "../ui/badge";
import { Link } from "../ui/link";
import { Section } from "../ui/page";
import { RelativeTime } from "../ui/time";

export function Bypasses({ posture: { agent, bypasses, profile } }: { posture: AgentPosture }): ReactNode {
  const routine = agent.mode === "manual" ? "reads" : `calls that score under ${HOLD_SCORE}`;
  return (
    <Section title="Bypasses in force" lead={`Each way round a person, apart from ${routine}.`}>
      {bypasses.length === 0 ? (
        <p className="panel px-4 py-3 text-muted">
          {profile?.checked
            ? "None."
            : "None in this console. Those in the agent’s own settings are not known."}
        </p>
      ) : (
        <ul className="panel divide-y">
          {bypasses.map(({ where, title, cause, link, until }, index) => (
            <li key={index} className="grid grid-cols-1 gap-0.5 px-4 py-3">
              <div className="flex items-start justify-between gap-3">
                <p className="font-medium">{title}</p>
                <Badge>{where === "console" ? "Console" : "Agent"}</Badge>
              </div>
              <p className="text-muted">
                {cause}{" "}
                {until && (
                  <>
                    Ends <RelativeTime at={until} />.{" "}
                  </>
                )}
                {link && (
                  <Link href={link.href} className="link text-ink">
                    {link.label}
                  </Link>
                )}
              </p>
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
