import { z } from "zod";

/** Values by name. A gap stands for what is not kept, and `keptIn` names the secrets file that has the value. */
export const environmentSchema = z.record(
  z.string(),
  z.object({ value: z.string(), keptIn: z.string().optional() }),
);

/** What the session's earlier calls may have exported, asked with an empty text. */
export const exportedSchema = z.array(environmentSchema).max(4);

export type Environment = z.output<typeof environmentSchema>;
