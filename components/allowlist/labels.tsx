import type { ReactNode } from "react";
import type { EntryKind } from "@/lib/core/api/allowlist";

export const KIND_NAMES: Record<EntryKind, string> = { exact: "Exact", glob: "Glob", rule_key: "Rule key" };

export const ENTRY_TEXT = "min-w-0 font-mono text-[13px] whitespace-pre-wrap";

export function Day({ on }: { on: string }): ReactNode {
  return <time dateTime={on}>{on.slice(0, 10)}</time>;
}
