import { z } from "zod";

/**
 * Where links lead, asked by an absolute path as it was written: wildcards, `..` and all. The answer is the real paths
 * that differ from it, which are none when it passes through no link.
 */
export const linkSchema = z.array(z.string());
