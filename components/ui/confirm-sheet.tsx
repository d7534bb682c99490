"use client";

import type { ReactNode } from "react";
import type { Attempt } from "@/app/_server/attempt";
import { useAct } from "../live/use-act";
import { Button } from "./button";
import { ErrorNotice } from "./notice";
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
  const { run, pending, error } = useAct(action, onClose);
  return (
    <Sheet title={title} onClose={onClose}>
      {children}
      <ErrorNotice message={error} />
      <Button look="danger" disabled={pending} onClick={() => run()}>
        {verb}
      </Button>
    </Sheet>
  );
}
