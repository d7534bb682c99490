import Link from "next/link";
import type { ReactNode } from "react";

export function SessionLink({ session }: { session: string }): ReactNode {
  return (
    <Link
      href={`/history?${new URLSearchParams({ session })}`}
      prefetch={false}
      className="link font-mono text-[13px]"
    >
      {session}
    </Link>
  );
}
