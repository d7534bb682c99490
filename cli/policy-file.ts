import { DEFAULT_POLICY, parsePolicy, type Policy } from "@/lib/core/policy";
import { refuseFile } from "@/lib/core/policy/refuse-file";
import { readTextFile } from "./text-file";

export function policyFrom(text: string, what: string): Policy {
  const parsed = parsePolicy(text);
  if (parsed.ok) return parsed.policy;
  throw refuseFile(what, parsed);
}

/** What an offline command's `--policy` names, or the default one. */
export function loadPolicy(file: string | undefined): Policy {
  if (file === undefined) return DEFAULT_POLICY;
  return policyFrom(readTextFile(file, "the policy"), `The policy ${file}`);
}
