import Link from "next/link";
import type { ReactNode } from "react";
import { Frame } from "@/components/entry/frame";
import { buttonClass } from "@/components/ui/button";

export default function NotFound(): ReactNode {
  return (
    <Frame title="Nothing is at this address" lead="The link may be cut short, or meant for another console.">
      <Link href="/" className={buttonClass()}>
        Go to the Inbox
      </Link>
    </Frame>
  );
}
