"use client";

import type { LucideIcon } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Link } from "./link";
import { Sheet } from "./sheet";

interface Props {
  title: string;
  places: { href: string; label: string; icon?: LucideIcon }[];
  className: string;
  /** The face of the button that opens it. */
  children: ReactNode;
}

/** The places that a phone's row of tabs has no room for. */
export function MoreSheet({ title, places, className, children }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" aria-haspopup="dialog" className={className} onClick={() => setOpen(true)}>
        {children}
      </button>
      {open && (
        <Sheet title={title} onClose={() => setOpen(false)}>
          <div className="panel divide-y">
            {places.map(({ href, label, icon: Icon }) => (
              <Link
                key={href}
                href={href}
                className="flex min-h-12 items-center gap-3 px-4 text-base"
                onClick={() => setOpen(false)}
              >
                {Icon && <Icon aria-hidden className="size-5 text-muted" />}
                {label}
              </Link>
            ))}
          </div>
        </Sheet>
      )}
    </>
  );
}
