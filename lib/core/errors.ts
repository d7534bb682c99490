/** The code that Node gives a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException | undefined)?.code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** For a sentence that must not quote the message, which has the path in it. */
export function shownCode(error: unknown): string {
  return codeOf(error) ?? "an unknown error";
}
