import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export interface Titled {
  title: string;
  lead?: ReactNode;
}

type Header = Titled & { action?: ReactNode };

export function PageHeader({ title, lead, action }: Header): ReactNode {
  return (
    <div className="mb-4">
      <div className="flex min-h-11 items-center justify-between gap-3 md:min-h-9">
        <h1 className="text-xl font-semibold tracking-tight">{title}</h1>
        {action}
      </div>
      {lead && <p className="mt-1 text-muted">{lead}</p>}
    </div>
  );
}

export function Section({ title, lead, action, children }: Header & { children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="mt-8 grid grid-cols-1 gap-3">
      {/* On a phone the lead goes under the action, which would otherwise squeeze it. */}
      <div className="grid grid-cols-[minmax(0,1fr)_auto] items-center">
        <h2 className="text-base font-semibold">{title}</h2>
        {action && <div className="ml-3 flex self-end max-sm:mb-1 sm:row-span-2">{action}</div>}
        {lead && <p className="col-span-2 col-start-1 text-muted sm:col-span-1 sm:col-start-1">{lead}</p>}
      </div>
      {children}
    </section>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="grid justify-items-center gap-2 rounded-xl border border-dashed border-edge/50 px-5 py-10 text-center">
      <Icon aria-hidden className="size-6 text-muted" />
      <p className="text-base font-medium">{title}</p>
      <div className="grid max-w-md justify-items-center gap-3 text-muted">{children}</div>
    </div>
  );
}
