import type { ReactNode } from "react";

/** Short enough that one always fits a phone's line. */
const FLAG = /(?<!\S)(--?[a-z][\w-]{0,20})/i;

/** A browser breaks a line after any hyphen, and "rm -" above "r old" reads as another command. */
export function WholeFlags({ text }: { text: string }): ReactNode {
  return text.split(FLAG).map((part, index) =>
    index % 2 === 1 ? (
      <span key={index} className="whitespace-nowrap">
        {part}
      </span>
    ) : (
      part
    ),
  );
}
