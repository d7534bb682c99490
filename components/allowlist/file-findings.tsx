"use client";

import { useState, type ReactNode } from "react";
import type { ListName } from "@/lib/core/hermes/allowlist";
import { countOf } from "@/lib/core/text/words";
import type { ProfileLists } from "@/lib/features/allowlist/overview";
import { Findings } from "../action/findings";
import { useConsole } from "../live/console-provider";
import { Button } from "../ui/button";
import { EditSheet } from "./edit-sheets";

const SETTINGS: Record<ListName, string> = { allowlist: "command_allowlist", deny: "approvals.deny" };

/** What is wrong with a profile's file or its two lists, with the repairs on offer. */
export function FileFindings({ profile }: { profile: ProfileLists }): ReactNode {
  const { id, agent, findings, moreFindings, repairable } = profile;
  const [repairing, setRepairing] = useState<ListName>();
  const mayRepair = useConsole().may("secure");
  if (findings.length === 0) return null;
  return (
    <section aria-label={`The config of ${agent}`} className="panel grid grid-cols-1 gap-3 px-4 py-3">
      <h2 className="font-semibold">The config of {agent}</h2>
      <Findings
        findings={findings.map((finding) => ({ ...finding, path: finding.line ? "config.yaml" : undefined }))}
        showRules={false}
      />
      {moreFindings > 0 && (
        <p className="text-muted">
          And {countOf(moreFindings, "milder finding")}, which <code>countersign review</code> lists.
        </p>
      )}
      <div className="flex flex-wrap gap-2 empty:hidden">
        {mayRepair &&
          repairable.map((list) => (
            <Button key={list} onClick={() => setRepairing(list)}>
              Repair {SETTINGS[list]}
            </Button>
          ))}
      </div>
      {repairing && (
        <EditSheet
          title={`Repair ${SETTINGS[repairing]}?`}
          edit={{ op: "repair", profileId: id, list: repairing }}
          label="Repair it"
          onDone={() => setRepairing(undefined)}
        />
      )}
    </section>
  );
}
