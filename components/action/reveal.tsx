"use client";

import { Eye } from "lucide-react";
import { useState, type ReactNode } from "react";
import { reveal } from "@/app/_actions/gate";
import type { ActionCard } from "@/lib/actions/card";
import { useAct } from "../live/use-act";
import { Button } from "../ui/button";
import { CodeBlock } from "../ui/code-block";
import { ErrorNotice } from "../ui/notice";
import { Sheet } from "../ui/sheet";

export function Reveal({ card }: { card: ActionCard }): ReactNode {
  const available = card.hasMaskedText && card.nonce !== undefined;
  // The button keeps its room once the action is decided, or the cards below would move.
  const [offered] = useState(available);
  const revealing = useAct(reveal);
  if (!offered) return null;
  return (
    <div>
      <Button
        look="quiet"
        size="small"
        className="-ml-3"
        disabled={!available || revealing.pending}
        onClick={() => revealing.run(card.id)}
      >
        <Eye aria-hidden />
        Show masked text, on the record
      </Button>
      {(revealing.value ?? revealing.error) && (
        <Sheet title="Unmasked arguments" onClose={revealing.reset} wide>
          <ErrorNotice message={revealing.error} />
          {revealing.value?.map(({ name, value }, index) => (
            <div key={index} className="grid gap-1">
              <p className="font-mono text-xs text-muted">{name}</p>
              <CodeBlock>{value}</CodeBlock>
            </div>
          ))}
        </Sheet>
      )}
    </div>
  );
}
