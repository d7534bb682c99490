import { Refusal } from "@/lib/core/refusal";
import type { Prisma } from "./generated/client";
import { isId } from "./ids";

export interface Page<T> {
  items: T[];
  /** The cursor of the next page, or null on the last. */
  next: string | null;
}

/** From rows fetched with one more than the page's size. */
export function toPage<T extends { id: string; createdAt: Date }>(rows: T[], size: number): Page<T> {
  const last = rows.length > size ? rows[size - 1] : undefined;
  return { items: rows.slice(0, size), next: last ? `${last.createdAt.getTime()}_${last.id}` : null };
}

/** The rows after (`gt`) or before (`lt`) a cursor, in the order of creation. */
export function readCursor(cursor: string | null | undefined, side: "gt" | "lt"): Prisma.ActionWhereInput {
  if (!cursor) return {};
  const [, time, id] = /^(\d{1,14})_(.+)$/.exec(cursor) ?? [];
  if (!isId(id)) throw new Refusal("invalid", "The cursor is not one that this console gave out.");
  const createdAt = new Date(Number(time));
  return {
    createdAt: { [`${side}e`]: createdAt },
    OR: [{ createdAt: { [side]: createdAt } }, { id: { [side]: id } }],
  };
}
