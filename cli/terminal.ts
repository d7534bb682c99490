import { makeVisible } from "@/lib/core/text/escape";

/** One line that cannot move the cursor, recolour the terminal or reorder the text round it. Spaces in paths stay. */
export function inertLine(text: string): string {
  return makeVisible(text.trim().replace(/\r?\n/g, " "));
}

/** Node gives an empty message when every address of a host fails. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
