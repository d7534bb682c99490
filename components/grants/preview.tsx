"use client";

import { useQuery } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { preview } from "@/app/_actions/grants";
import type { GrantPreview, GrantRequest } from "@/lib/core/api/grants";
import { countOf } from "@/lib/core/text/words";
import { Button } from "../ui/button";
import { TextLink } from "../ui/link";
import { Notice } from "../ui/notice";
import { useDelayed } from "../ui/use-delayed";
import { CallGroups } from "./call-groups";

const PAUSE_MS = 400;

export interface PreviewState {
  value?: GrantPreview;
  error?: string;
  /** It is about the form as it now stands. */
  isCurrent: boolean;
}

/** Asks again when typing pauses, and keeps the last answer meanwhile. */
export function usePreview(request: GrantRequest): PreviewState {
  const key = JSON.stringify({ ...request, name: "", reason: "", minutes: 1, maxUses: null });
  const asked = useDelayed(key, PAUSE_MS);
  const terms = JSON.parse(asked) as GrantRequest;
  const isBegun = Boolean((terms.pattern ?? terms.tool)?.trim());
  const { data, isError, isPlaceholderData } = useQuery({
    queryKey: ["grantPreview", asked],
    queryFn: () => preview(terms),
    enabled: isBegun,
    staleTime: "static",
    gcTime: 0,
    refetchInterval: ({ state }) => !state.data && 5000,
    placeholderData: (last) => last,
  });
  if (!isBegun) return { isCurrent: asked === key };
  if (isError) return { error: "The console did not answer. Trying again…", isCurrent: true };
  const isCurrent = asked === key && data !== undefined && !isPlaceholderData;
  return data?.ok ? { value: data.value, isCurrent } : { error: data?.message, isCurrent };
}

export function Warnings({ warnings }: { warnings: string[] }): ReactNode {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn">
      <ul aria-label="Warnings" className="grid grid-cols-1 gap-1">
        {warnings.map((warning) => (
          <li key={warning} className="flex gap-2">
            <TriangleAlert aria-hidden className="mt-0.5 size-4 shrink-0" />
            <span className="min-w-0">{warning}</span>
          </li>
        ))}
      </ul>
    </Notice>
  );
}

function summaryOf({ examined, newlyAllowed }: GrantPreview): string {
  if (examined === 0) return "There are no past calls to try it on.";
  return `Of ${countOf(examined, "past call")}, it would newly allow ${newlyAllowed || "none"}.`;
}

export function Preview({
  value,
  onNarrow,
}: {
  value: GrantPreview;
  onNarrow: (pattern: string) => void;
}): ReactNode {
  const { wildcards, warnings, examples, alsoCovered, reviewed, narrower } = value;
  return (
    <>
      <p role="status" className="font-medium">
        {summaryOf(value)}
      </p>
      {examples.length > 0 && <CallGroups label="Newly allowed" groups={examples} />}
      {alsoCovered.length > 0 && (
        <>
          <p className="text-muted">It also covers these changes, which need no person today:</p>
          <CallGroups label="Also covered" groups={alsoCovered} />
        </>
      )}
      {reviewed.length > 0 && (
        <div className="grid grid-cols-1 gap-1 border-t pt-3">
          <p>
            These scripts count as reviewed, as they last were. After a change, a person approves once more.
          </p>
          <ul aria-label="Reviewed scripts" className="font-mono text-[13px]">
            {reviewed.map(({ id, scripts }) => (
              <li key={id}>
                <TextLink href={`/actions/${id}`}>{scripts.join(", ")}</TextLink>
              </li>
            ))}
          </ul>
        </div>
      )}
      {narrower.length > 0 && (
        <div className="grid grid-cols-1 gap-2 border-t pt-3">
          <p>To leave out what is destructive or was rejected, use a narrower pattern:</p>
          <div className="flex flex-wrap gap-2">
            {narrower.map((pattern) => (
              <Button
                key={pattern}
                size="small"
                className="max-w-full py-1 text-left font-mono"
                onClick={() => onNarrow(pattern)}
              >
                <span className="sr-only">Use </span>
                {pattern}
              </Button>
            ))}
          </div>
        </div>
      )}
      <Warnings warnings={warnings} />
      {wildcards.map((sentence) => (
        <p key={sentence} className="text-xs text-muted">
          {sentence}
        </p>
      ))}
    </>
  );
}
