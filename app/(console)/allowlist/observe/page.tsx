import { Eye } from "lucide-react";
import type { Metadata } from "next";
import { notFound, redirect } from "next/navigation";
import { Suspense, type ReactNode } from "react";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { GoingThroughCalls } from "@/components/grants/loading";
import { ObserveReport } from "@/components/grants/observe-report";
import { addressOf } from "@/components/history/address";
import { BackLink } from "@/components/ui/back-link";
import { Chips } from "@/components/ui/chips";
import { Empty, PageHeader } from "@/components/ui/page";
import { listAgentNames } from "@/lib/features/grants/list";
import { listObservedAgents, readObserveReport } from "@/lib/features/observe/report";
import type { Actor } from "@/lib/services/auth/actor";

export const metadata: Metadata = { title: "Observe report" };

const hrefOf = (agent?: string): string => addressOf("/allowlist/observe", { agent });

async function Report({ person, agent }: { person: Actor; agent: string }): Promise<ReactNode> {
  return <ObserveReport report={await readObserveReport(person, agent)} />;
}

export default async function ObservePage(props: PageProps): Promise<ReactNode> {
  const { agent } = await queryOf(props);
  const person = await personOrSignIn(hrefOf(agent));
  const observed = await listObservedAgents(person);
  if (!agent && observed[0]) redirect(hrefOf(observed[0].id));
  if (agent && !(await listAgentNames(person)).some(({ id }) => id === agent)) notFound();
  return (
    <>
      <BackLink href="/allowlist/suggestions">Suggestions</BackLink>
      <PageHeader title="Observe report" />
      {observed.some(({ id }) => id !== agent) && (
        <div className="mb-3">
          <Chips
            label="Observed agents"
            chips={observed.map(({ id, name }) => ({ label: name, href: hrefOf(id), current: id === agent }))}
          />
        </div>
      )}
      {agent ? (
        <Suspense key={agent} fallback={<GoingThroughCalls />}>
          <Report person={person} agent={agent} />
        </Suspense>
      ) : (
        <Empty icon={Eye} title="No agent is in observe mode">
          <p>
            In that mode nobody is asked, and this page counts the prompts that there would have been. Choose
            it when you connect an agent, or set the agent’s mode in the policy.
          </p>
        </Empty>
      )}
    </>
  );
}
