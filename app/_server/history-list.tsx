import type { ReactNode } from "react";
import { addressOf, type Params } from "@/components/history/address";
import { ErrorNotice } from "@/components/ui/notice";
import type { PersonActor } from "@/lib/services/auth/actor";
import { attempt } from "./attempt";
import { queryOf, type PageProps } from "./search-params";
import { personOrSignIn } from "./session";

/** The reader and their filter. Signing in returns to the same filter. */
export async function openHistory(
  path: string,
  props: PageProps,
): Promise<{ person: PersonActor; params: Params }> {
  const params = Object.fromEntries(
    Object.entries(await queryOf(props)).filter(([, value]) => value),
  ) as Params;
  return { person: await personOrSignIn(addressOf(path, params)), params };
}

/** A bad filter is explained in place of the list, so that the form above it can put it right. */
export async function shownOrExplained<T>(
  reading: Promise<T>,
  show: (value: T) => ReactNode,
): Promise<ReactNode> {
  const read = await attempt(() => reading);
  return read.ok ? show(read.value) : <ErrorNotice message={read.message} />;
}
