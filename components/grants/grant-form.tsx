"use client";

import clsx from "clsx";
import { useRouter } from "next/navigation";
import { useState, type ChangeEvent, type ReactNode } from "react";
import { makeGrant } from "@/app/_actions/grants";
import { CONTEXT_WORDS, GRANT_CONTEXTS, type GrantContext } from "@/lib/core/grants/scope";
import { ActButton } from "../live/act-button";
import { useAct } from "../live/use-act";
import { Field, Form, Options, SelectField } from "../ui/form";
import { ErrorNotice } from "../ui/notice";
import { Choice, Choices, LinesField } from "./controls";
import { DURATIONS, EVERY_AGENT, toRequest, type Fields } from "./fields";
import { GRANTS_PATH } from "./links";
import { Preview, usePreview } from "./preview";

type TextName = Exclude<keyof Fields, "kind" | "scripts" | "contexts" | "subagents">;

const PANEL = "panel grid grid-cols-1 gap-4 p-4";
const PAIR = "grid grid-cols-1 items-start gap-4 sm:grid-cols-2";

export function GrantForm({
  initial,
  agents,
}: {
  initial: Fields;
  agents: { id: string; name: string }[];
}): ReactNode {
  const router = useRouter();
  const [fields, setFields] = useState(initial);
  const request = toRequest(fields);
  const { value, error, isCurrent } = usePreview(request);
  // So that a script which changes after the preview does not count as reviewed.
  const reviewedIn = value?.reviewed.map(({ id }) => id);
  const making = useAct(makeGrant, () => router.push(GRANTS_PATH));

  const set = (change: Partial<Fields>): void => setFields({ ...fields, ...change });
  const bind = (
    name: TextName,
  ): { value: string; onChange: (event: ChangeEvent<{ value: string }>) => void } => ({
    value: fields[name],
    onChange: ({ target }) => set({ [name]: target.value }),
  });
  const choose = <Name extends "kind" | "scripts" | "subagents">(
    name: Name,
    choice: Fields[Name],
    label: string,
  ): ReactNode => (
    <Choice
      type="radio"
      required
      name={name}
      label={label}
      checked={fields[name] === choice}
      onChange={() => set({ [name]: choice })}
    />
  );
  const toggle = (context: GrantContext): void =>
    set({ contexts: GRANT_CONTEXTS.filter((each) => fields.contexts.includes(each) !== (each === context)) });

  return (
    <Form
      onSubmit={() => making.run({ ...request, reviewedIn })}
      className="grid grid-cols-1 items-start gap-4 lg:grid-cols-2"
    >
      <div className="grid grid-cols-1 gap-4">
        <div className={PANEL}>
          <Choices legend="It covers">
            {choose("kind", "command", "Shell commands")}
            {choose("kind", "tool", "Another tool")}
          </Choices>
          {fields.kind === "command" ? (
            <LinesField
              label="Pattern"
              required
              placeholder="python3 reports/*.py"
              hint="One command a line. Any other part of a call may only read."
              {...bind("pattern")}
            />
          ) : (
            <Field
              label="Tool name"
              required
              autoCapitalize="none"
              hint="A name, or most of one with a *, as in mcp_crm_set_*."
              {...bind("tool")}
            />
          )}
          {fields.kind === "command" && (
            <Choices legend="If it runs a script">
              {choose("scripts", "reviewed", "Only content that was reviewed")}
              {choose("scripts", "any", "Any content")}
            </Choices>
          )}
          <LinesField
            label="Paths"
            hint="Optional. Full paths, one a line, that the call must stay inside."
            {...bind("paths")}
          />
          <LinesField
            label="Hosts"
            hint="Optional. The only hosts it may contact, such as *.example.com."
            {...bind("hosts")}
          />
        </div>
        <div className={PANEL}>
          <div className={PAIR}>
            <SelectField label="Agent" required {...bind("agent")}>
              <option value="">Choose…</option>
              <Options of={agents.map(({ id, name }) => [id, name])} />
              <option value={EVERY_AGENT}>Every agent</option>
            </SelectField>
            <Field
              label="Session"
              autoCapitalize="none"
              hint="Empty for every session."
              {...bind("session")}
            />
          </div>
          <Choices legend="It applies in">
            {GRANT_CONTEXTS.map((context) => (
              <Choice
                key={context}
                type="checkbox"
                label={CONTEXT_WORDS[context]}
                checked={fields.contexts.includes(context)}
                onChange={() => toggle(context)}
              />
            ))}
          </Choices>
          <Choices legend="Subagents">
            {choose("subagents", "no", "May not use it")}
            {choose("subagents", "yes", "May use it too")}
          </Choices>
        </div>
        <div className={PANEL}>
          <div className={PAIR}>
            <SelectField label="Ends after" {...bind("minutes")}>
              <Options of={Object.entries(DURATIONS)} />
            </SelectField>
            <Field label="Use limit" type="number" min={1} hint="Empty for no limit." {...bind("maxUses")} />
          </div>
          <Field
            label="Name"
            maxLength={120}
            autoComplete="off"
            hint="Shown on each receipt. Empty to use the pattern."
            {...bind("name")}
          />
          <Field label="Reason" maxLength={1000} {...bind("reason")} />
        </div>
      </div>
      <section aria-label="Preview" className={clsx(PANEL, "lg:sticky lg:top-4")}>
        <h2 className="text-base font-semibold">What it would allow</h2>
        <div aria-busy={!isCurrent} className="grid grid-cols-1 gap-3">
          <ErrorNotice message={error} />
          {value && <Preview value={value} onNarrow={(pattern) => set({ pattern })} />}
          {!value && !error && (
            <p className="text-muted">
              {isCurrent
                ? "Give a pattern or a tool, and it is tried on the calls of the last 90 days."
                : "Trying it on past calls…"}
            </p>
          )}
        </div>
        <ActButton
          act={making}
          label="Make the grant"
          size="medium"
          disabled={!value || !isCurrent || making.value !== undefined}
        />
      </section>
    </Form>
  );
}
