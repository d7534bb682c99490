"use client";

import type { ReactNode } from "react";
import { setBaseline } from "@/app/_actions/posture";
import { type Baseline, BASELINES } from "@/lib/core/hermes/posture/baselines";
import { hookAgentOf } from "@/lib/core/agents/all";
import { countOf } from "@/lib/core/text/words";
import type { AgentPosture, FindingRow, ProfileView } from "@/lib/features/posture/read";
import { RecentChanges } from "../allowlist/recent-changes";
import { useConsole } from "../live/console-provider";
import { useAct } from "../live/use-act";
import { CopyBox } from "../ui/copy-box";
import { Disclosure } from "../ui/disclosure";
import { SELECT } from "../ui/form";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { FixPreview } from "./fix-preview";
import { SeverityBadge } from "./severity";

const MEANT_FOR: Record<Baseline, string> = {
  laptop: "one person, who is there while it works",
  cron: "scheduled work with nobody watching",
  production: "an agent that others rely on",
};

function Finding({ finding, profile }: { finding: FindingRow; profile: ProfileView | null }): ReactNode {
  const { id, severity, title, cause, line, manual } = finding;
  const row = (
    <>
      <span className="grow font-medium">{title}</span>
      <SeverityBadge severity={severity} />
    </>
  );
  return (
    <Disclosure row={row}>
      <p>
        {cause} {line && <span className="whitespace-nowrap text-muted">config.yaml, line {line}</span>}
      </p>
      {manual && (
        <p>
          <span className="font-medium">To fix it:</span> {manual.step}
        </p>
      )}
      {manual?.command && <CopyBox text={manual.command} />}
      {!manual && profile && <FixPreview profile={profile} finding={id} />}
    </Disclosure>
  );
}

export function PostureFindings({ posture }: { posture: AgentPosture }): ReactNode {
  const { profile, findings, explained } = posture;
  const { may } = useConsole();
  const choosing = useAct(setBaseline);
  const choice = profile && may("secure") && (
    <select
      aria-label="Baseline"
      className={`${SELECT} shrink-0 capitalize`}
      value={profile.baseline}
      disabled={choosing.pending}
      onChange={(event) => choosing.run(profile.id, event.target.value)}
    >
      {BASELINES.map((baseline) => (
        <option key={baseline}>{baseline}</option>
      ))}
    </select>
  );
  const hooked = hookAgentOf(posture.agent.adapter);
  const lead = profile?.checked
    ? `Against the ${profile.baseline} baseline: ${MEANT_FOR[profile.baseline]}.`
    : hooked
      ? `Its settings are checked only when countersign doctor ${hooked.id} is run on its machine.`
      : "Its settings have not been checked. For Hermes, the companion reports them from the agent’s machine.";
  return (
    <Section title="Findings" lead={lead} action={choice}>
      <ErrorNotice message={choosing.error} />
      {profile?.fixes.some(({ state }) => state === "settled") && (
        <Notice tone="info">Restart Hermes for an applied fix to take effect, if nobody has yet.</Notice>
      )}
      {profile && <RecentChanges changes={profile.fixes} />}
      <ul aria-label="Findings" className="panel divide-y">
        {findings.length === 0 && (
          <li className="px-4 py-3 text-muted">
            {profile?.checked ? "It meets this baseline." : "None from what the console can see."}
          </li>
        )}
        {findings.map((finding) => (
          <li key={finding.id}>
            <Finding finding={finding} profile={profile} />
          </li>
        ))}
      </ul>
      {explained.length > 0 && (
        <div className="panel">
          <Disclosure
            row={
              <span className="text-muted">
                {countOf(explained.length, "setting")} that connect made on purpose
              </span>
            }
          >
            <dl className="grid gap-2">
              {explained.map(({ setting, why }) => (
                <div key={setting}>
                  <dt className="font-mono text-[13px]">{setting}</dt>
                  <dd className="text-muted">{why}</dd>
                </div>
              ))}
            </dl>
          </Disclosure>
        </div>
      )}
    </Section>
  );
}
