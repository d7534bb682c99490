import { z } from "zod";
import { nameSchema } from "../api/access";

export const SHORTEST_PASSWORD = 10;

/** A phone's keyboard capitalises the first letter and adds a space, and neither makes another person. */
export function normaliseLogin(login: string): string {
  return login.normalize("NFKC").trim().toLowerCase();
}

export const loginSchema = nameSchema.transform(normaliseLogin);

export const passwordSchema = z
  .string()
  .min(SHORTEST_PASSWORD, `needs at least ${SHORTEST_PASSWORD} characters`)
  .max(256, "can have at most 256 characters");
