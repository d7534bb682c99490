import type { Metadata } from "next";
import type { ReactNode } from "react";
import { personOrSignIn } from "@/app/_server/session";
import { PolicyScreen } from "@/components/policy/policy-screen";
import { readPolicy } from "@/lib/features/policy/read";

export const metadata: Metadata = { title: "Policy" };

export default async function PolicyPage(): Promise<ReactNode> {
  return <PolicyScreen initial={await readPolicy(await personOrSignIn("/policy"))} />;
}
