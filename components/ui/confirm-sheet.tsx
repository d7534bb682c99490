"use client";

import type { ReactNode } from "react";
import type { Attempt } from "@/app/_server/attempt";
import { ActButton } from "../live/act-button";
import { useAct } from "../live/use-act";
import { Sheet } from "./sheet";

interface Props {
  title: string;
  verb: string;
  action: () => Promise<Attempt<unknown>>;
  onClose: () => void;
  children: ReactNode;
}

/** Asks before something that cannot be taken back, and closes once it is done. */
export function ConfirmSheet({ title, verb, action, onClose, children }: Props): ReactNode {
  const act = useAct(action, onClose);
  return (
    <Sheet title={title} onClose={onClose}>
      {children}
      <ActButton act={act} label={verb} look="danger" onClick={() => act.run()} size="medium" />
    </Sheet>
  );
}
