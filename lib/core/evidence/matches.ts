import { z } from "zod";

/** What exists at an absolute path, which may hold wildcards. `realPath` is given for a link. */
export const matchesSchema = z.array(
  z.object({ path: z.string(), isFolder: z.boolean(), realPath: z.string().optional() }),
);

export type Match = z.output<typeof matchesSchema>[number];
