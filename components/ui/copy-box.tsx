"use client";

import { Check, Copy } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import { Button } from "./button";
import { WholeFlags } from "./whole-flags";

export function CopyBox({ text }: { text: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [label, setLabel] = useState<"Copy" | "Copied" | "Selected">("Copy");
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setLabel("Copied");
    } catch {
      // A page served over plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(code.current!);
      setLabel("Selected");
    }
  }
  return (
    <div className="grid gap-2">
      <code ref={code} className="rounded-lg bg-sunken p-3 text-[13px] select-all">
        <WholeFlags text={text} />
      </code>
      <Button look="solid" onClick={copy}>
        {label === "Copy" ? <Copy aria-hidden /> : <Check aria-hidden />}
        {label}
      </Button>
    </div>
  );
}
