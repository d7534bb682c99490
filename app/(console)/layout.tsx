import type { ReactNode } from "react";
import { currentPerson } from "@/app/_server/session";
import { ConsoleProvider } from "@/components/live/console-provider";
import { QueryProvider } from "@/components/live/query-provider";
import { PlaceProvider } from "@/components/shell/place";
import { Shell } from "@/components/shell/shell";
import { readStatus } from "@/lib/features/settings/status";

export default async function ConsoleLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const person = await currentPerson();
  // Each page sends a visitor to sign in, since only it knows the address to come back to.
  if (!person) return children;
  return (
    <QueryProvider>
      <ConsoleProvider me={{ name: person.name, role: person.role }} initial={await readStatus(person)}>
        <PlaceProvider>
          <Shell>{children}</Shell>
        </PlaceProvider>
      </ConsoleProvider>
    </QueryProvider>
  );
}
