import { ArrowLeft } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "./link";

export function BackLink({ href, children }: { href: string; children: string }): ReactNode {
  return (
    <ButtonLink href={href} look="quiet" size="small" className="mb-2 -ml-2">
      <ArrowLeft aria-hidden />
      <span className="sr-only">Go to </span>
      {children}
    </ButtonLink>
  );
}
