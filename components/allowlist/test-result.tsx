import { Ban, Check, Hourglass, Minus } from "lucide-react";
import type { ReactNode } from "react";
import type { EntryKind } from "@/lib/core/api/allowlist";
import type { Verdict } from "@/lib/core/gate/lifecycle";
import type { Explanation } from "@/lib/core/hermes/allowlist";
import { countOf } from "@/lib/core/text/words";
import type { CommandResult } from "@/lib/features/allowlist/test-command";
import { CallText } from "../action/call-text";
import { Findings } from "../action/findings";
import { RiskBadge } from "../action/state";
import { Badge, type Look } from "../ui/badge";
import { Notice } from "../ui/notice";
import { ENTRY_TEXT, KIND_NAMES } from "./labels";

const VERDICTS: Record<Verdict, Look> = {
  allow: { label: "Released", tone: "good", icon: Check },
  hold: { label: "Held for a person", tone: "warn", icon: Hourglass },
  block: { label: "Blocked", tone: "danger", icon: Ban },
};

const OUTCOMES: Record<Explanation["outcome"], Look> = {
  approved: { label: "Approved by an entry", tone: "warn", icon: Check },
  denied: { label: "Blocked by a deny glob", tone: "danger", icon: Ban },
  unlisted: { label: "Nothing matches", tone: "neutral", icon: Minus },
};

const FLAGS = { too_much: "Likely matches too much", too_little: "Matches too little" };

function Panel({
  title,
  badges,
  children,
}: {
  title: string;
  badges?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className="panel grid grid-cols-1 gap-3 px-4 py-3">
      <div className="flex flex-wrap items-center gap-1.5">
        <h2 className="mr-auto text-base font-semibold">{title}</h2>
        {badges}
      </div>
      {children}
    </section>
  );
}

interface Line {
  text: string;
  kind: EntryKind | "deny";
  matches: boolean;
  why?: string;
  flag?: string;
}

function Lines({ lines }: { lines: Line[] }): ReactNode {
  return (
    <ul className="grid grid-cols-1 divide-y empty:hidden">
      {lines.map(({ text, kind, matches, why, flag }, index) => (
        <li key={index} className="grid grid-cols-1 gap-1 py-2">
          <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
            <span dir="ltr" className={`${ENTRY_TEXT} font-medium`}>
              {text}
            </span>
            <span className="mr-auto text-xs text-muted">
              {kind === "deny" ? "Deny glob" : KIND_NAMES[kind]}
            </span>
            {flag && <Badge tone="warn">{flag}</Badge>}
            <Badge tone={matches ? "info" : "neutral"} icon={matches ? Check : Minus}>
              {matches ? "Matches" : "No match"}
            </Badge>
          </div>
          <p className="text-muted">{why ?? "Its text does not fit the whole command."}</p>
        </li>
      ))}
    </ul>
  );
}

function InHermes({ explanation }: { explanation: Explanation }): ReactNode {
  const { outcome, ruleKey, entries, deny, caveats } = explanation;
  const lines: Line[] = [
    ...deny.map(({ glob, flag, ...match }) => ({
      ...match,
      text: glob,
      kind: "deny" as const,
      flag: flag && FLAGS[flag],
    })),
    ...entries.map(({ entry, ...match }) => ({ ...match, text: entry })),
  ].sort((a, b) => Number(b.matches) - Number(a.matches));
  const isNear = (line: Line): boolean =>
    line.matches || (line.why !== undefined && line.kind !== "rule_key");
  const others = lines.filter((line) => !isNear(line));
  return (
    <Panel title="Hermes’s own lists" badges={<Badge {...OUTCOMES[outcome]} />}>
      <p className="text-muted">
        {ruleKey
          ? `By our reading, Hermes puts this command in the class “${ruleKey}”.`
          : "By our reading, this command is in no class that Hermes asks about."}{" "}
        {lines.length === 0 && "This profile has no entries and no deny globs."}
        {outcome === "approved" && "This gate is asked first, and the entry changes nothing there."}
      </p>
      {caveats.map((caveat) => (
        <Notice key={caveat}>{caveat}</Notice>
      ))}
      <Lines lines={lines.filter(isNear)} />
      {others.length > 0 && (
        <details>
          <summary className="link py-1">{countOf(others.length, "other line")} with no match</summary>
          <Lines lines={others} />
        </details>
      )}
    </Panel>
  );
}

export function TestResult({ result }: { result: CommandResult }): ReactNode {
  const { verdict, score, display, findings, hermes } = result;
  return (
    <>
      <Panel
        title="This gate"
        badges={[<RiskBadge key="risk" score={score} />, <Badge key="verdict" {...VERDICTS[verdict]} />]}
      >
        <CallText display={display} findings={findings} />
        <Findings findings={findings} showRules />
      </Panel>
      {hermes && typeof hermes === "object" ? (
        <InHermes explanation={hermes} />
      ) : (
        <Panel title="Hermes’s own lists">
          <Notice tone={hermes ? "warn" : "neutral"}>
            {hermes ?? "No companion is reporting a config.yaml, so there are no lists to try."}
          </Notice>
        </Panel>
      )}
    </>
  );
}
