import { z } from "zod";

/** What would run, asked by absolute path. */
export const fileSchema = z.discriminatedUnion("is", [
  z.object({ is: z.literal("absent") }),
  z.object({ is: z.literal("binary") }),
  /** `sha256` is of the bytes on disk, which an approval is bound to. */
  z.object({ is: z.literal("text"), text: z.string(), sha256: z.string().length(64) }),
]);
