"use client";

import { useQuery } from "@tanstack/react-query";
import { CircleAlert, FileUp } from "lucide-react";
import { useEffect, useRef, useState, type ReactNode } from "react";
import { addBoundaries, check } from "@/app/_actions/policy";
import type { PolicyError } from "@/lib/core/policy";
import { decodeTextFile } from "@/lib/core/text/decode";
import type { PolicyOverview } from "@/lib/features/policy/read";
import { useConsole } from "../live/console-provider";
import { READ_ONCE } from "../live/queries";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { ErrorNotice, Notice } from "../ui/notice";
import { useDelayed } from "../ui/use-delayed";
import { ReviewSheet } from "./review-sheet";
import { YamlEditor, type EditorHandle } from "./yaml-editor";

const CHECK_AFTER_MS = 350;
const LARGEST_AGENTS_MD = 1024 * 1024;
const NO_ERRORS: PolicyError[] = [];

function useErrors(draft: string | undefined): PolicyError[] {
  const settled = useDelayed(draft, CHECK_AFTER_MS);
  const { data } = useQuery({
    queryKey: ["policyErrors", settled],
    queryFn: () => check(settled!),
    enabled: settled !== undefined,
    ...READ_ONCE,
    placeholderData: (previous) => previous,
  });
  return draft !== undefined && data?.ok ? data.value : NO_ERRORS;
}

function useWarningOnLeave(active: boolean): void {
  useEffect(() => {
    if (!active) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [active]);
}

/** The editor shows the policy in force until someone types; from then on it shows their draft. */
export function Draft({ policy }: { policy: PolicyOverview }): ReactNode {
  const mayEdit = useConsole().may("secure");
  const inForce = policy.text.replace(/\r\n?/g, "\n");
  const [draft, setDraft] = useState<{ text: string; startedFrom: number }>();
  const [reviewing, setReviewing] = useState(false);
  const [message, setMessage] = useState<{ tone: "good" | "danger"; text: string }>();
  const editor = useRef<EditorHandle>(null);
  const filePicker = useRef<HTMLInputElement>(null);
  const errors = useErrors(draft?.text);
  useWarningOnLeave(draft !== undefined);

  function edit(text: string): void {
    setMessage(undefined);
    setDraft(text === inForce ? undefined : { text, startedFrom: draft?.startedFrom ?? policy.version });
  }
  const importing = useAct(addBoundaries, ({ text, names }) => {
    edit(text);
    setMessage({
      tone: "good",
      text: `Added to the draft: ${names.join(", ")}. Review and save to put it in force.`,
    });
  });
  async function importFile(input: HTMLInputElement): Promise<void> {
    const [file] = input.files ?? [];
    if (!file) return;
    const refuse = (why: string): void => setMessage({ tone: "danger", text: `${file.name} ${why}.` });
    importing.reset();
    setMessage(undefined);
    try {
      if (file.size > LARGEST_AGENTS_MD) refuse("is over the limit of 1 MiB");
      else importing.run(draft?.text ?? inForce, decodeTextFile(new Uint8Array(await file.arrayBuffer())));
    } catch {
      refuse("is not UTF-8 text. Save it as UTF-8 and try again");
    }
    input.value = "";
  }

  return (
    <div className="grid grid-cols-1 gap-3">
      <YamlEditor
        ref={editor}
        text={draft?.text ?? inForce}
        errors={errors}
        readOnly={!mayEdit}
        onChange={edit}
      />
      {mayEdit && (
        <div className="grid grid-cols-1 gap-2">
          <ul
            aria-label="Errors"
            aria-live="polite"
            className="grid max-h-40 gap-1 overflow-y-auto empty:hidden"
          >
            {errors.map(({ line, message }, index) => (
              <li key={index}>
                <button
                  type="button"
                  onClick={() => editor.current?.goToLine(line)}
                  className="flex w-full gap-2 rounded-lg bg-danger-soft px-3 py-2 text-left text-danger -outline-offset-2"
                >
                  <CircleAlert aria-hidden className="mt-0.5 size-4 shrink-0" />
                  <span>
                    <strong className="font-semibold">Line {line}:</strong> {message}
                  </span>
                </button>
              </li>
            ))}
          </ul>
          <ErrorNotice message={importing.error} />
          {message && <Notice tone={message.tone}>{message.text}</Notice>}
          {draft && draft.startedFrom !== policy.version && (
            <Notice tone="warn">
              Version {policy.version} was saved after you started this draft. Saving the draft replaces it;
              the review shows the difference.
            </Notice>
          )}
          <div className="flex flex-wrap justify-end gap-2">
            <input
              ref={filePicker}
              type="file"
              accept=".md,.markdown,.txt"
              hidden
              onChange={(event) => importFile(event.currentTarget)}
            />
            <Button
              look="quiet"
              className="mr-auto px-2!"
              disabled={importing.pending}
              onClick={() => filePicker.current?.click()}
            >
              <FileUp aria-hidden />
              Import AGENTS.md
            </Button>
            {draft && <Button onClick={() => edit(inForce)}>Discard</Button>}
            <Button look="solid" disabled={!draft || errors.length > 0} onClick={() => setReviewing(true)}>
              Review and save
            </Button>
          </div>
        </div>
      )}
      {reviewing && draft && (
        <ReviewSheet
          draft={draft.text}
          policy={policy}
          onClose={() => setReviewing(false)}
          onSaved={(version) => {
            setReviewing(false);
            setDraft(undefined);
            setMessage({ tone: "good", text: `Version ${version} is in force.` });
          }}
        />
      )}
    </div>
  );
}
