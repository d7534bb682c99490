import { Bot, KeyRound, Scale, UserCheck, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { authorityOf } from "@/lib/core/history/decision";
import { countOf } from "@/lib/core/text/words";
import type { AuthorityRow, Unattended } from "@/lib/features/history/unattended";
import { Badge } from "../ui/badge";
import { Link, TextLink } from "../ui/link";
import { Notice } from "../ui/notice";
import { Empty } from "../ui/page";
import { RelativeTime } from "../ui/time";
import { addressOf } from "./address";

const ICONS: Record<string, LucideIcon> = { grant: KeyRound, model: Bot };

function AuthorityItem({ row, period }: { row: AuthorityRow; period: Unattended["period"] }): ReactNode {
  const { deciderKind, rule, grantId, policyVersion, authorisedBy, actions, risky, lastAt } = row;
  const Icon = ICONS[deciderKind ?? ""] ?? Scale;
  const which = grantId ? { grant: grantId } : { rule, policy: String(policyVersion) };
  return (
    <li>
      <Link
        href={addressOf("/history", { show: "unattended", ...which, ...period })}
        className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sunken/60"
      >
        <Icon aria-hidden className="size-4 shrink-0 text-muted" />
        <span className="min-w-0 grow">
          <span className="block font-medium first-letter:uppercase">{authorityOf(row)}</span>
          <span className="block text-xs text-muted">
            {grantId ? "Granted" : `Under policy version ${policyVersion}, saved`} by {authorisedBy} · latest{" "}
            <RelativeTime at={lastAt} />
          </span>
        </span>
        <span className="flex shrink-0 flex-col items-end gap-x-3 gap-y-1 tabular-nums sm:flex-row-reverse sm:items-center">
          {countOf(actions, "action")}
          {risky > 0 && <Badge tone="warn">{risky.toLocaleString("en")} risky</Badge>}
        </span>
      </Link>
    </li>
  );
}

export function Authorities({
  period,
  authorities,
  undecided,
  approvedByHermesModel,
}: Unattended): ReactNode {
  const outside = [
    [undecided, "call", "ran on nobody’s authority", "gap.ran_undecided"],
    [
      approvedByHermesModel,
      "command",
      "passed Hermes’s own prompt on a model’s word",
      "hermes.model_approved",
    ],
  ] as const;
  return (
    <div className="grid grid-cols-1 gap-3">
      {outside.map(
        ([count, noun, what, type]) =>
          count > 0 && (
            <Notice key={type} tone="warn">
              <Link href={addressOf("/history/events", { type, ...period })} className="underline">
                {countOf(count, noun)}
              </Link>{" "}
              {what}, by the agent’s own report.
            </Notice>
          ),
      )}
      {authorities.length === 0 ? (
        <Empty icon={UserCheck} title="The gate released nothing without a person">
          <p>What the policy, a grant or a model releases is counted here. Try other dates.</p>
        </Empty>
      ) : (
        <>
          <ul aria-label="Authorities" className="panel divide-y overflow-hidden">
            {authorities.map((row, index) => (
              <AuthorityItem key={index} row={row} period={period} />
            ))}
          </ul>
          <p className="text-muted">
            {authorities.some(({ risky }) => risky > 0) &&
              "Risky means a score that would usually wait for a person. "}
            <TextLink href={addressOf("/history", { show: "unattended", ...period })}>
              List all of these actions
            </TextLink>
          </p>
        </>
      )}
    </div>
  );
}
