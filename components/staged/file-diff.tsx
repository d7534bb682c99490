import type { ReactNode } from "react";
import type { FileView } from "@/lib/core/files/view";
import type { Finding } from "@/lib/core/risk/types";
import { Findings } from "../action/findings";
import { Badge } from "../ui/badge";
import { Diff } from "../ui/diff";

function notesByLine(findings: Finding[]): Map<number, ReactNode> {
  const byLine = new Map<number, Finding[]>();
  for (const finding of findings) {
    if (finding.line)
      byLine.set(finding.line, [...(byLine.get(finding.line) ?? []), { ...finding, path: undefined }]);
  }
  return new Map(
    [...byLine].map(([line, here]) => [
      line,
      <div key={line} className="border-y bg-surface px-3 py-2 font-sans text-sm">
        <Findings findings={here} showRules={false} />
      </div>,
    ]),
  );
}

export function FileDiff({
  file,
  findings = [],
  sideBySide = false,
  whole,
}: {
  file: FileView;
  findings?: Finding[];
  sideBySide?: boolean;
  whole?: boolean;
}): ReactNode {
  const { path, before, after, script, notes } = file;
  return (
    <div className="panel overflow-hidden">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1 border-b bg-sunken/60 px-3 py-2">
        <h3 className="mr-auto font-mono text-[13px] font-medium">{path}</h3>
        {script && <Badge tone="warn">Code</Badge>}
        {before === null && <Badge tone="good">New file</Badge>}
        {after === null && <Badge tone="danger">Deleted</Badge>}
        {notes.length > 0 && <p className="w-full text-xs text-muted">{notes.join(" ")}</p>}
      </div>
      <Diff
        before={before ?? ""}
        after={after ?? ""}
        sideBySide={sideBySide && before !== null && after !== null}
        whole={whole}
        notes={notesByLine(findings.filter((finding) => finding.path === path))}
      />
    </div>
  );
}
