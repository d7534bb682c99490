"use client";

import clsx from "clsx";
import { X } from "lucide-react";
import { useEffect, useId, useRef, type ReactNode } from "react";
import { Button } from "./button";
import { useDelayed } from "./use-delayed";

/** Longer than a double tap, so that the tap which opened the sheet cannot also answer it. */
const SETTLE_MS = 500;

/** A modal that rises from the bottom on a phone. Focus starts on its title, so a stray Enter does nothing. */
export function Sheet({
  title,
  onClose,
  wide,
  children,
}: {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useRef<HTMLHeadingElement>(null);
  const titleId = useId();
  const settled = useDelayed(true, SETTLE_MS, false);
  useEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    heading.current?.focus();
    return () => {
      if (opener instanceof HTMLElement) opener.focus({ preventScroll: true });
    };
  }, []);

  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={onClose}
      className={clsx(
        "mx-auto mt-auto max-h-[92dvh] w-full max-w-none overscroll-contain rounded-t-2xl border bg-surface p-4 pb-[max(1rem,env(safe-area-inset-bottom))] text-left text-sm text-ink shadow-2xl backdrop:bg-[#000]/50 sm:mb-auto sm:rounded-2xl sm:p-5",
        wide ? "sm:max-w-3xl" : "sm:max-w-md",
      )}
    >
      <div className="mb-3 flex items-center justify-between gap-3">
        <h2 ref={heading} id={titleId} tabIndex={-1} className="text-base font-semibold outline-none">
          {title}
        </h2>
        <Button look="quiet" size="small" aria-label="Close" className="-mr-2" onClick={onClose}>
          <X aria-hidden />
        </Button>
      </div>
      <fieldset disabled={!settled} className="grid min-w-0 grid-cols-1 gap-4">
        {children}
      </fieldset>
    </dialog>
  );
}
