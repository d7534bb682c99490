"use client";

import type { ReactNode } from "react";
import type { Mode } from "@/lib/core/policy";
import type { PolicyOverview } from "@/lib/features/policy/read";
import { useLive } from "../live/queries";
import { Badge } from "../ui/badge";
import { Notice } from "../ui/notice";
import { PageHeader, Section } from "../ui/page";
import { Draft } from "./draft";
import { UnclassifiedList } from "./unclassified";
import { Versions } from "./versions";

const MODES: Record<Mode, string> = {
  smart: "Calls that score 5 or more wait for a person.",
  manual: "Everything but reads waits for a person.",
  observe: "Nothing waits. What would have waited is listed in History.",
  off: "Nothing waits. Only what is forbidden is blocked.",
};

export function PolicyScreen({ initial }: { initial: PolicyOverview }): ReactNode {
  const policy = useLive("policy", initial);
  const enforced = policy.mode === "smart" || policy.mode === "manual";
  const reviewer =
    policy.mode === "smart" && policy.reviewer
      ? ` The model ${policy.reviewer} first reviews commands that score 5 or 6.`
      : "";
  return (
    <>
      <PageHeader
        title="Policy"
        lead={MODES[policy.mode] + reviewer}
        action={
          <Badge tone={enforced ? "neutral" : "warn"}>
            Version {policy.version} · {policy.mode}
          </Badge>
        }
      />
      {policy.warnings.length > 0 && (
        <div className="mb-3 grid grid-cols-1 gap-2">
          {policy.warnings.map((warning) => (
            <Notice key={warning} tone="warn">
              {warning}
            </Notice>
          ))}
        </div>
      )}
      <Draft policy={policy} />
      <UnclassifiedList kind="tool" names={policy.unknownTools} />
      <UnclassifiedList kind="program" names={policy.unfamiliarPrograms} />
      <Section title="Firm boundaries" lead="Blocked in every mode. No approver can release one.">
        <ul className="panel divide-y">
          {policy.boundaries.map((name, index) => (
            <li key={index} className="px-4 py-2.5">
              {name}
            </li>
          ))}
        </ul>
      </Section>
      <Versions versions={policy.versions} />
    </>
  );
}
