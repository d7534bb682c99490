"use client";

import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { applyEdit, previewEdit } from "@/app/_actions/allowlist";
import type { ListEdit } from "@/lib/features/allowlist/edit";
import type { EntryRow } from "@/lib/features/allowlist/overview";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { Diff } from "../ui/diff";
import { CodeField, Form } from "../ui/form";
import { ErrorNotice, Notice } from "../ui/notice";
import { Sheet } from "../ui/sheet";
import { ENTRY_TEXT } from "./labels";

interface Confirming {
  edit: ListEdit;
  label: string;
  onDone: () => void;
}

/** The file's diff, and the button that has exactly that written. */
function ConfirmEdit({ edit, label, onDone }: Confirming): ReactNode {
  const preview = useAct(previewEdit);
  const applying = useAct(applyEdit, onDone);
  const look = (): void => {
    applying.reset();
    preview.run(edit);
  };
  const lookOnce = useEffectEvent(look);
  useEffect(() => lookOnce(), []);

  const { value } = preview;
  const error = preview.error ?? applying.error;
  if (error) {
    return (
      <>
        <ErrorNotice message={error} />
        <Button onClick={look}>Look again</Button>
      </>
    );
  }
  if (!value) return <Notice>Working out the diff…</Notice>;
  return (
    <>
      <div className="panel overflow-hidden">
        <p className="border-b bg-sunken/60 px-3 py-2 font-mono text-[13px] font-medium">config.yaml</p>
        <Diff before={value.before} after={value.after} />
      </div>
      <p className="text-muted">
        No other byte changes, and you can undo it.{" "}
        {edit.op === "repair" && edit.list === "deny"
          ? "Hermes reads its deny globs again for each command."
          : "Hermes needs a restart afterwards: until then it goes by the list that it started with."}
      </p>
      <Button
        look={edit.op === "revoke" ? "danger" : "solid"}
        size="thumb"
        disabled={applying.pending}
        onClick={() => applying.run(edit, value.version)}
      >
        {applying.pending ? "Sending…" : label}
      </Button>
    </>
  );
}

export function EditSheet({ title, ...confirming }: Confirming & { title: string }): ReactNode {
  return (
    <Sheet title={title} onClose={confirming.onDone} wide>
      <ConfirmEdit {...confirming} />
    </Sheet>
  );
}

export function NarrowSheet({ row, onClose }: { row: EntryRow; onClose: () => void }): ReactNode {
  const [to, setTo] = useState<string[]>();
  const used = row.history.filter(({ ranAt, command }) => ranAt && !/[\n;&|<>`•]/.test(command));
  return (
    <Sheet title="Narrow this entry" onClose={onClose} wide>
      <p className={ENTRY_TEXT}>{row.entry}</p>
      <Form onSubmit={({ entries = "" }) => setTo(entries.split(/\r?\n/).filter((line) => line.trim()))}>
        <CodeField
          label="Replace it with"
          name="entries"
          required
          hint="One exact command or glob a line, each within the old entry. A * crosses spaces and slashes."
          defaultValue={[...new Set(used.map(({ command }) => command))].join("\n")}
          onChange={() => setTo(undefined)}
        />
        {!to && (
          <Button type="submit" look="solid" size="thumb">
            Show the diff
          </Button>
        )}
      </Form>
      {to && <ConfirmEdit edit={{ op: "narrow", id: row.id, to }} label="Narrow it" onDone={onClose} />}
    </Sheet>
  );
}
