import { ArrowLeft } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "./button";

export function BackLink({ href, children }: { href: string; children: string }): ReactNode {
  return (
    <Link
      href={href}
      prefetch={false}
      className={`${buttonClass({ look: "quiet", size: "small" })} mb-2 -ml-2`}
    >
      <ArrowLeft aria-hidden />
      <span className="sr-only">Go to </span>
      {children}
    </Link>
  );
}
