import type { ReactNode } from "react";
import { Link } from "../ui/link";
import { addressOf } from "./address";

export function SessionLink({ session, agent }: { session: string; agent?: string }): ReactNode {
  return (
    <Link href={addressOf("/history/session", { id: session, agent })} className="link font-mono text-[13px]">
      {session}
    </Link>
  );
}
