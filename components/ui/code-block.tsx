import clsx from "clsx";
import type { ReactNode } from "react";

const LOOK = "rounded-lg bg-sunken px-3 py-2.5 text-[13px] leading-5 whitespace-pre-wrap [tab-size:4]";

export function CodeBlock({ className, children }: { className?: string; children: ReactNode }): ReactNode {
  return (
    <pre dir="ltr" className={clsx(LOOK, className)}>
      {children}
    </pre>
  );
}
