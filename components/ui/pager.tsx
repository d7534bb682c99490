import type { ReactNode } from "react";
import { ButtonLink } from "./link";

/** Links to other pages of a list, by label. One with no address is left out. */
export function Pager({ links }: { links: Record<string, string | false | null | undefined> }): ReactNode {
  return (
    <div className="mt-3 flex justify-end gap-2 empty:hidden">
      {Object.entries(links).map(
        ([label, href]) =>
          href && (
            <ButtonLink key={label} href={href}>
              {label}
            </ButtonLink>
          ),
      )}
    </div>
  );
}
