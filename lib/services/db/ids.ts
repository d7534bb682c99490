import { randomUUID } from "node:crypto";
import { Refusal } from "@/lib/core/refusal";

/** A version 7 UUID: new rows land together in an index, and the id still cannot be guessed. */
export function newId(): string {
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
}

/** PostgreSQL throws on a malformed id, where the caller should hear "not found". */
export function isId(text: unknown): text is string {
  return typeof text === "string" && /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/.test(text);
}

/** The row that `find` gives for a well-formed id, or a refusal that calls it `noun`. */
export async function findById<Row>(
  noun: string,
  id: string,
  find: (where: { id: string }) => Promise<Row | null>,
): Promise<Row> {
  const row = isId(id) ? await find({ id }) : null;
  if (!row) throw new Refusal("not_found", `There is no such ${noun}.`);
  return row;
}
