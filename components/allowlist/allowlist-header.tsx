import type { ReactNode } from "react";
import { PageHeader } from "../ui/page";
import { Tabs } from "../ui/tabs";

const VIEWS = {
  entries: { label: "Entries", href: "/allowlist" },
  tester: { label: "Tester", href: "/allowlist/tester" },
  grants: { label: "Grants", href: "/allowlist/grants" },
  suggestions: { label: "Suggestions", href: "/allowlist/suggestions" },
};

export function AllowlistHeader({
  view,
  action,
}: {
  view: keyof typeof VIEWS;
  action?: ReactNode;
}): ReactNode {
  return (
    <>
      <PageHeader title="Allowlist" action={action} />
      <Tabs label="Allowlist" tabs={VIEWS} view={view} />
    </>
  );
}
