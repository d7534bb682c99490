import type { ReactNode } from "react";

interface Props {
  title: string;
  badge?: ReactNode;
  detail?: ReactNode;
  /** In place of `detail`, for words that a screen reader should say when they change. */
  status?: ReactNode;
  /** The row's button. */
  children?: ReactNode;
}

export function Row({ title, badge, detail, status, children }: Props): ReactNode {
  return (
    <li className="flex items-center gap-3 px-4 py-2.5">
      <div className="min-w-0 grow">
        <p className="flex flex-wrap items-center gap-x-2 font-medium">
          {title} {badge}
        </p>
        <p className="mt-0.5 text-xs text-muted">{detail ?? <span role="status">{status}</span>}</p>
      </div>
      {children}
    </li>
  );
}
