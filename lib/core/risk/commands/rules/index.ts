import type { Rule, RuleTable } from "../rule";
import { AGENT_RULES } from "./agent";
import { DATA_RULES } from "./data";
import { DEVELOPMENT_RULES } from "./development";
import { MACHINE_RULES } from "./machine";
import { OUTWARD_RULES } from "./outward";
import { PLATFORMS_RULES } from "./platforms";
import { SERVICE_RULES } from "./services";

const TABLE = {
  ...AGENT_RULES,
  ...DATA_RULES,
  ...DEVELOPMENT_RULES,
  ...MACHINE_RULES,
  ...OUTWARD_RULES,
  ...PLATFORMS_RULES,
  ...SERVICE_RULES,
};

export type RuleName = keyof typeof TABLE;

/** The rules that programs' records refer to. */
export const RULES = Object.fromEntries(
  Object.entries<RuleTable[string]>(TABLE).map(([name, rule]) => [name, { id: name, ...rule }]),
) as Record<RuleName, Rule>;
