import type { ReactNode } from "react";
import { Logo } from "../ui/logo";
import type { Titled } from "../ui/page";

/** A page outside the console's shell. */
export function Frame({ title, lead, children }: Titled & { children?: ReactNode }): ReactNode {
  return (
    <main className="mx-auto grid max-w-sm grid-cols-1 gap-6 px-4 py-[10dvh]">
      <Logo />
      <div className="panel grid grid-cols-1 gap-5 p-5">
        <div>
          <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
          {lead && <p className="mt-1 text-muted">{lead}</p>}
        </div>
        {children}
      </div>
    </main>
  );
}
