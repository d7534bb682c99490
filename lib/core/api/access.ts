import { z } from "zod";
import { TOKEN_ROLES } from "../people/roles";

export const nameSchema = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(120, "can have at most 120 characters")
  .regex(/^[^\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]*$/u, "must not hold control characters");

export const tokenRequestSchema = z.object({ role: z.enum(TOKEN_ROLES), name: nameSchema });
export type TokenRequest = z.output<typeof tokenRequestSchema>;
export type TokenRole = TokenRequest["role"];

export const newTokenSchema = z.object({ id: z.uuid(), token: z.string().describe("Shown this once.") });
export type NewToken = z.output<typeof newTokenSchema>;

export const passwordResetRequestSchema = z.object({ login: nameSchema });

export const oneTimeLinkSchema = z.object({ url: z.url(), expiresAt: z.iso.datetime() });
export type OneTimeLink = z.output<typeof oneTimeLinkSchema>;

const accessItemSchema = z.object({
  kind: z.enum(["person", "token", "device", "channel", "grant"]),
  id: z.uuid(),
  name: z.string(),
  detail: z.string(),
});
export type AccessItem = z.output<typeof accessItemSchema>;

export const accessListSchema = z.object({
  restoredFrom: z.iso.datetime().nullable().describe("When the backup was taken, until access is confirmed."),
  items: z.array(accessItemSchema),
  digest: z.string().describe("Changes with the list."),
});
export type AccessList = z.output<typeof accessListSchema>;

export const accessConfirmationSchema = z.object({
  digest: z.string().max(64).describe("From `GET /access`."),
});

export const enrolmentCodeRequestSchema = z.object({
  allowsObserve: z.boolean().default(false).describe("Whoever uses the code may start in observe mode."),
});

export const enrolmentCodeSchema = z.object({ code: z.string(), expiresAt: z.iso.datetime() });
export type EnrolmentCode = z.output<typeof enrolmentCodeSchema>;

export const enrolRequestSchema = z.object({
  code: z.string().max(256),
  host: nameSchema
    .optional()
    .describe("Left out, no host token is made, and no companion can serve the agent."),
  agent: nameSchema,
  observe: z.boolean().optional().describe("Start in observe mode. Refused unless the code allows it."),
});

export const OBSERVE_NOT_ALLOWED =
  "This code does not allow observe mode. Connect without it, or ask a security lead for a code that does.";

export const enrolmentTermsRequestSchema = enrolRequestSchema.pick({ code: true });
export const enrolmentTermsSchema = z.object({ allowsObserve: z.boolean() });
export type EnrolmentTerms = z.output<typeof enrolmentTermsSchema>;

export const MOST_AGENTS_PER_CODE = 20;

export const codeSplitRequestSchema = enrolmentTermsRequestSchema.extend({
  agents: z.int().min(1).max(MOST_AGENTS_PER_CODE).describe("How many agents of one machine will enrol."),
});
export const splitCodesSchema = z.object({ codes: z.array(z.string()) });
export type SplitCodes = z.output<typeof splitCodesSchema>;

const enrolled = z.object({ id: z.uuid(), name: z.string(), token: z.string() });
export const enrolmentSchema = z.object({ agent: enrolled, host: enrolled.optional() });
export type Enrolment = z.output<typeof enrolmentSchema>;

export const agentSelfSchema = z.object({
  id: z.uuid(),
  name: z.string(),
  dataFolder: z
    .string()
    .nullable()
    .describe("On the console's machine; an agent should not be able to read it."),
});
export type AgentSelf = z.output<typeof agentSelfSchema>;

/** What an adapter says of its own setting. A field left out keeps its last value; null means unknown. */
export const agentReportSchema = z.object({
  adapter: nameSchema.optional().describe("Name and version, such as `hermes 0.20.4`."),
  reachesDataFolder: z.boolean().nullable().optional(),
  yolo: z.boolean().nullable().optional().describe("Whether the agent's own prompts are switched off."),
  otherHooks: z
    .array(nameSchema)
    .max(100)
    .nullable()
    .optional()
    .describe("Other hooks that could change a call or override a block."),
});
