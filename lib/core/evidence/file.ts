import { z } from "zod";

/** What an approval is bound to: the bytes on disk, or for a secrets file the text that is sent in their place. */
const sha256 = z.string().length(64);

/** What would run, asked by absolute path. */
export const fileSchema = z.discriminatedUnion("is", [
  z.object({ is: z.literal("absent") }),
  z.object({ is: z.literal("binary") }),
  z.object({
    is: z.literal("text"),
    text: z.string(),
    sha256,
    /** Of a secrets file, or a build tool's own script, `text` has only the commands, each on its own line. */
    reduced: z.enum(["secrets", "generated"]).optional(),
  }),
  /** An earlier call of the session saved it from the network. It has `text` where that could be read. */
  z.object({
    is: z.literal("download"),
    host: z.string().optional(),
    text: z.string().optional(),
    sha256: sha256.optional(),
  }),
]);
