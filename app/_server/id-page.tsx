import type { ReactNode } from "react";
import type { Actor } from "@/lib/services/auth/actor";
import { orNotFound } from "./not-found";
import type { IdPageProps } from "./search-params";
import { personOrSignIn } from "./session";

/** The page at `folder/[id]`, which reads one thing and shows it. */
export function idPage<T>(
  folder: string,
  read: (actor: Actor, id: string) => Promise<T>,
  Screen: (props: { initial: T }) => ReactNode,
): (props: IdPageProps) => Promise<ReactNode> {
  return async function Page({ params }) {
    const { id } = await params;
    const person = await personOrSignIn(`${folder}/${id}`);
    return <Screen key={id} initial={await orNotFound(read(person, id))} />;
  };
}
