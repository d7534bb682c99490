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

/** A use case as a server action. The browser chooses every argument after the person, so the use case must check them all. */
export function personAction<Args extends unknown[], T>(
  useCase: (person: PersonActor, ...args: Args) => Promise<T> | T,
): (...args: Args) => Promise<Attempt<T>> {
  return (...args) => asPerson((person) => useCase(person, ...args));
}
