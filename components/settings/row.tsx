import type { ReactNode } from "react";

export function Row({
  title,
  detail,
  children,
}: {
  title: string;
  detail: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <li className="flex items-center gap-2 px-4 py-2.5">
      <div className="min-w-0 grow">
        <p className="font-medium">{title}</p>
        <p className="text-xs text-muted">{detail}</p>
      </div>
      {children}
    </li>
  );
}
