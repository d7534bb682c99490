import { z } from "zod";

export const fileEditSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("put"), text: z.string().nullable() }),
  z.object({ kind: z.literal("replace"), sought: z.string(), inserted: z.string(), everywhere: z.boolean() }),
  // Part of a V4A patch. With nothing sought, it goes after the line that has `hint`, or else at the end.
  z.object({ kind: z.literal("hunk"), sought: z.string(), inserted: z.string(), hint: z.string() }),
]);
export type FileEdit = z.output<typeof fileEditSchema>;
