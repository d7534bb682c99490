import { z } from "zod";

/** A program in a virtual environment, or among Node's installed ones. */
export const PROJECT_BIN = /\/(?:(?:\.?venv[\w.-]*|\.?env)\/bin|node_modules\/\.bin)\/[^/]+$/;

/** What exists at an absolute path, which may hold wildcards. `realPath` is given for a link. */
export const matchesSchema = z.array(
  z.object({
    path: z.string(),
    isFolder: z.boolean(),
    realPath: z.string().optional(),
    /** Of a `PROJECT_BIN`: the session wrote it, and no installer did. */
    isHandwritten: z.boolean().optional(),
  }),
);

export type Match = z.output<typeof matchesSchema>[number];
