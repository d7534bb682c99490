import { z } from "zod";
import { nameSchema, newTokenSchema } from "./access";

export const pairingCodeSchema = z.object({
  code: z.string().describe("Such as `7KQ2M-X94TB`. Shown this once."),
  expiresAt: z.iso.datetime(),
});
export type PairingCode = z.output<typeof pairingCodeSchema>;

export const pairRequestSchema = z.object({
  code: z.string().max(64).describe("Case, spaces and dashes do not matter."),
  name: nameSchema.describe("What Settings calls the device."),
});

export const pairingSchema = newTokenSchema.extend({ owner: z.string().describe("Who it decides as.") });
export type Pairing = z.output<typeof pairingSchema>;

export const deviceSchema = z.object({
  id: z.uuid(),
  name: z.string(),
  owner: z.string(),
  isOwn: z.boolean(),
  createdAt: z.iso.datetime(),
  lastUsedAt: z.iso.datetime().nullable(),
});
export type Device = z.output<typeof deviceSchema>;

export const linkCodeSchema = z.object({ code: z.string(), expiresAt: z.iso.datetime() });
export type LinkCode = z.output<typeof linkCodeSchema>;
