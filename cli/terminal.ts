const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu;

/** One line that cannot move the cursor, recolour the terminal or reorder the text round it. */
export function inertLine(text: string): string {
  return text
    .trim()
    .replace(/\r?\n/g, " ")
    .replace(UNPRINTABLE, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** Node gives an empty message when every address of a host fails. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}
