import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Frame } from "@/components/entry/frame";
import { JoinForm } from "@/components/entry/join-form";
import { ButtonLink } from "@/components/ui/link";
import { SHORTEST_PASSWORD } from "@/lib/core/people/credentials";
import { ROLE_DUTIES } from "@/lib/core/people/roles";
import { describeLink } from "@/lib/features/people/join";

export const metadata: Metadata = { title: "Your account" };

export default async function JoinPage({
  params,
}: {
  params: Promise<{ secret: string }>;
}): Promise<ReactNode> {
  const { secret } = await params;
  const link = await describeLink(secret);
  if (!link) {
    return (
      <Frame
        title="This link no longer works"
        lead="It has been used, withdrawn or has expired. Sign in, or ask an admin for a new one."
      >
        <ButtonLink href="/sign-in">Sign in</ButtonLink>
      </Frame>
    );
  }
  const [title, lead] = {
    setup: ["Create the first admin", "You can invite everyone else afterwards."],
    invite: [
      `Join as ${link.role === "security" ? "security lead" : link.role}`,
      `${ROLE_DUTIES[link.role]}.`,
    ],
    reset: ["Set a new password", "This signs you out everywhere else."],
  }[link.purpose];
  return (
    <Frame title={title!} lead={lead}>
      <JoinForm secret={secret} link={link} shortestPassword={SHORTEST_PASSWORD} />
    </Frame>
  );
}
