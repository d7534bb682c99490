import { Lightbulb } from "lucide-react";
import type { Metadata } from "next";
import { Suspense, type ReactNode } from "react";
import { personOrSignIn } from "@/app/_server/session";
import { AllowlistHeader } from "@/components/allowlist/allowlist-header";
import { GoingThroughCalls } from "@/components/grants/loading";
import { SuggestionList } from "@/components/grants/suggestion-list";
import { TextLink } from "@/components/ui/link";
import { Notice } from "@/components/ui/notice";
import { Empty } from "@/components/ui/page";
import { listSuggestions } from "@/lib/features/grants/suggest";
import { listObservedAgents } from "@/lib/features/observe/report";
import type { Actor } from "@/lib/services/auth/actor";

export const metadata: Metadata = { title: "Suggestions" };

async function Suggestions({ person }: { person: Actor }): Promise<ReactNode> {
  const { items } = await listSuggestions(person);
  if (items.length > 0) return <SuggestionList suggestions={items} verb="Approved" />;
  return (
    <Empty icon={Lightbulb} title="Nothing to suggest">
      <p>When people have approved the same kind of call twice, a grant for it is offered here.</p>
    </Empty>
  );
}

export default async function SuggestionsPage(): Promise<ReactNode> {
  const person = await personOrSignIn("/allowlist/suggestions");
  const observed = await listObservedAgents(person);
  return (
    <>
      <AllowlistHeader view="suggestions" />
      <div className="grid grid-cols-1 gap-3">
        <p className="text-muted">
          From what people approved in the last 90 days. Anything destructive, rejected or holding a secret is
          left out, and nothing applies until a security lead makes the grant.
        </p>
        {observed.length > 0 && (
          <Notice tone="info">
            Nobody is asked about an agent in observe mode, so its suggestions are in the{" "}
            <TextLink href="/allowlist/observe">observe report</TextLink>.
          </Notice>
        )}
        <Suspense fallback={<GoingThroughCalls />}>
          <Suggestions person={person} />
        </Suspense>
      </div>
    </>
  );
}
