import { asRefusal } from "@/app/api/_http/respond";
import type { PersonActor } from "@/lib/services/auth/actor";
import { personOrRefuse } from "./session";

/** Next hides the message of an error thrown by a server action, so a refusal travels as a value. */
export type Attempt<T> = { ok: true; value: T } | { ok: false; message: string };

export async function attempt<T>(work: () => Promise<T>): Promise<Attempt<T>> {
  try {
    return { ok: true, value: await work() };
  } catch (error) {
    return { ok: false, message: asRefusal(error).message };
  }
}

export function asPerson<T>(work: (person: PersonActor) => Promise<T> | T): Promise<Attempt<T>> {
  return attempt(async () => work(await personOrRefuse()));
}
