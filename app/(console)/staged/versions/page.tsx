import type { Metadata } from "next";
import type { ReactNode } from "react";
import { queryOf, type PageProps } from "@/app/_server/search-params";
import { personOrSignIn } from "@/app/_server/session";
import { VersionsScreen } from "@/components/staged/versions-screen";
import { readMirror } from "@/lib/features/mirror/status";
import { listVersions } from "@/lib/features/versions/read";

export const metadata: Metadata = { title: "Versions" };

export default async function VersionsPage(props: PageProps): Promise<ReactNode> {
  const person = await personOrSignIn("/staged/versions");
  const { like, search, outside, page } = await queryOf(props);
  const filter = { ...(like && { like }), ...(search && { search }), ...(outside && { outside }) };
  return (
    <VersionsScreen
      initial={await listVersions(person, { ...filter, page })}
      filter={filter}
      mirror={await readMirror(person)}
    />
  );
}
