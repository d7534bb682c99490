"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowRight, Eye } from "lucide-react";
import { useMemo, useState, type ReactNode } from "react";
import { revealFiles } from "@/app/_actions/gate";
import { ButtonLink } from "@/components/ui/link";
import { countOf } from "@/lib/core/text/words";
import type { StagedFiles, StagedReview } from "@/lib/features/staged/review";
import type { CanaryStatus } from "@/lib/features/canary/read";
import { DecisionBar } from "../action/decision-bar";
import { isEmptied, Path } from "../action/path";
import { ReceiptDownload } from "../audit/receipt-download";
import { useConsole } from "../live/console-provider";
import { fetchQuery, useLive } from "../live/queries";
import { useAct } from "../live/use-act";
import { CanaryPanel } from "../canary/canary-panel";
import { BackLink } from "../ui/back-link";
import { Button } from "../ui/button";
import { Chips } from "../ui/chips";
import { CodeBlock } from "../ui/code-block";
import { isLongDiff } from "../ui/diff";
import { ErrorNotice, Notice } from "../ui/notice";
import { Section } from "../ui/page";
import { Changes } from "../undo/changes";
import { FileDiff } from "./file-diff";
import { ReviewSummary } from "./review-summary";

/** The diff is large, so it is read again only when the preview has changed. */
function useFiles(id: string, sameAs: string, initial: StagedFiles): StagedFiles {
  const { data } = useQuery({
    queryKey: ["stagedFiles", id, sameAs],
    queryFn: () => fetchQuery("stagedFiles", { id }),
    initialData: sameAs === initial.sameAs ? initial : undefined,
    placeholderData: keepPreviousData,
    staleTime: "static",
    refetchInterval: (query) => query.state.data?.sameAs !== sameAs && 2000,
  });
  return data ?? initial;
}

interface Props {
  initial: StagedReview;
  initialFiles: StagedFiles;
  /** Null for a write to memory. */
  initialCanary: CanaryStatus | null;
  sideBySide: boolean;
}

export function ReviewScreen({ initial, initialFiles, initialCanary, sideBySide }: Props): ReactNode {
  const { id } = initial.card;
  const review = useLive("stagedReview", initial, { id });
  const { card, steps, status, nextId } = review;
  const masked = useFiles(id, card.sameAs, initialFiles);
  const revealing = useAct(revealFiles);
  const { files, record, sameAs } = revealing.value?.sameAs === masked.sameAs ? revealing.value : masked;
  const [read, setRead] = useState(initialFiles.sameAs);
  const [whole, setWhole] = useState(false);
  const isLong = useMemo(
    () => files.some(({ before, after }) => isLongDiff(before ?? "", after ?? "")),
    [files],
  );
  // Approving waits until all of what would be written has been put in front of the reader.
  const unseen = [
    card.sameAs !== read && {
      why: "The files changed while this page was open. Nothing was written, and this is the new diff.",
      label: "I have read it",
      show: () => setRead(sameAs),
    },
    isLong &&
      !whole && {
        why: "Part of this diff is not drawn yet.",
        label: "Show all of it",
        show: () => setWhole(true),
      },
    files.some(({ addsMaskedText }) => addsMaskedText) && {
      why: "It adds text that is masked here.",
      label: "Show it, on the record",
      show: () => revealing.run(id),
    },
  ].find((step) => step !== false);
  const mayReveal = useConsole().may("secure") && files.some((file) => file.masked);
  const emptied = isEmptied(steps);
  const view = sideBySide ? "?view=split" : "";

  return (
    <>
      <div className="flex justify-between">
        <BackLink href="/staged">Staged writes</BackLink>
        {nextId && (
          <ButtonLink href={`/staged/${nextId}${view}`} look="quiet" size="small" className="-mr-2 mb-2">
            Next to review
            <ArrowRight aria-hidden />
          </ButtonLink>
        )}
      </div>
      <ReviewSummary review={review} />
      {initialCanary && <CanaryPanel id={id} initial={initialCanary} steps={steps} />}
      <section aria-label="Changes" className="mt-5 grid grid-cols-1 gap-3">
        <div className="flex flex-wrap items-center gap-2">
          <h2 className="mr-auto text-base font-semibold">
            {files.length > 0 ? countOf(files.length, "file") : emptied ? "Changes" : "The record"}
          </h2>
          {mayReveal && (
            <Button look="quiet" size="small" disabled={revealing.pending} onClick={() => revealing.run(id)}>
              <Eye aria-hidden />
              Show masked text, on the record
            </Button>
          )}
          {files.some(({ before, after }) => before !== null && after !== null) && (
            <Chips
              label="Diff layout"
              chips={[
                { label: "Unified", href: `/staged/${id}`, current: !sideBySide },
                { label: "Side by side", href: `/staged/${id}?view=split`, current: sideBySide },
              ]}
            />
          )}
        </div>
        <ErrorNotice message={revealing.error} />
        {files.map((file, index) => (
          <FileDiff
            key={`${sameAs} ${index}`}
            file={file}
            findings={card.findings}
            sideBySide={sideBySide}
            whole={whole}
          />
        ))}
        {files.length === 0 && status === "ready" && card.state === "held" && (
          <Notice>It would change nothing. Approving it only removes the record.</Notice>
        )}
        {files.length === 0 && emptied && <Notice>The diff was removed by retention.</Notice>}
        {files.length === 0 && !emptied && (
          <CodeBlock className="border">
            {record ??
              "Its content is over 1 MiB or could not be read, so the console has no copy. Rejecting it deletes the only one."}
          </CodeBlock>
        )}
        {/* Below the diff, so that the way to the buttons leads through it. */}
        <div className="panel [&>div]:rounded-xl [&>div]:border-0">
          {unseen && card.nonce && (status === "ready" || card.sameAs !== read) && (
            <p
              role="alert"
              className="flex flex-wrap items-center justify-between gap-2 rounded-t-xl bg-warn-soft px-4 py-2 text-warn"
            >
              {unseen.why}
              <Button size="small" onClick={unseen.show}>
                {unseen.label}
              </Button>
            </p>
          )}
          <DecisionBar card={card} approvable={status === "ready" && !unseen} />
        </div>
      </section>
      {card.reason && <Changes card={card} />}
      <Section
        title="Path"
        lead={`Under policy version ${card.policyVersion}.`}
        action={<ReceiptDownload actionId={id} />}
      >
        <Path card={card} steps={steps} />
      </Section>
    </>
  );
}
