import type { ReactNode } from "react";
import { Frame } from "@/components/entry/frame";
import { ButtonLink } from "@/components/ui/link";

export default function NotFound(): ReactNode {
  return (
    <Frame title="Nothing is at this address" lead="The link may be cut short, or meant for another console.">
      <ButtonLink href="/">Go to the Inbox</ButtonLink>
    </Frame>
  );
}
