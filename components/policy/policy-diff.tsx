import type { ReactNode } from "react";
import { makeVisible } from "@/lib/core/text/escape";
import { Diff } from "../ui/diff";

const inert = (text: string): string => makeVisible(text.replaceAll("\r\n", "\n"));

export function PolicyDiff({ before, after }: { before: string; after: string }): ReactNode {
  return (
    <div className="overflow-hidden rounded-lg border">
      <Diff before={inert(before)} after={inert(after)} />
    </div>
  );
}
