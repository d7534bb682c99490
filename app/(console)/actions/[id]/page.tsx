import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { personOrSignIn } from "@/app/_server/session";
import { ActionScreen } from "@/components/action/action-screen";
import { isRefusal } from "@/lib/core/refusal";
import { readReceipt } from "@/lib/features/history/receipt";

export const metadata: Metadata = { title: "Action" };

export default async function ActionPage({
  params,
}: {
  params: Promise<{ id: string }>;
}): Promise<ReactNode> {
  const { id } = await params;
  const person = await personOrSignIn(`/actions/${id}`);
  const receipt = await readReceipt(person, id).catch((error: unknown) =>
    isRefusal(error) ? notFound() : Promise.reject(error),
  );
  return <ActionScreen key={id} initial={receipt} />;
}
