/** For `startsWith` and its kin, since Prisma passes the wildcards of LIKE through. */
export function likeLiteral(text: string): string {
  return text.replace(/[\\%_]/g, "\\$&");
}
