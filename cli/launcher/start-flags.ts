import { z } from "zod";
import { resolveTypedPath } from "../data-folder";

/** The flags of `start` that a service can be given too. */
export const startFlagsSchema = z
  .object({
    port: z.string(),
    host: z.string(),
    publicUrl: z.string(),
    policy: z.string(),
    connectors: z.string(),
  })
  .partial();
export type StartFlags = z.output<typeof startFlagsSchema>;

/** Those that were given, in a form that means the same from any folder. */
export function portableFlags(options: StartFlags): StartFlags {
  const flags = startFlagsSchema.parse(options);
  for (const name of ["policy", "connectors"] as const)
    if (flags[name] !== undefined) flags[name] = resolveTypedPath(flags[name]);
  return flags;
}
