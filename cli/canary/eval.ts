import { Refusal } from "@/lib/core/refusal";

export interface EvalFlags {
  tasks: string;
  base?: string;
  staged?: string;
  home?: string;
  policy?: string;
  json?: boolean;
}

export async function evalSkills(_folder: string | undefined, _flags: EvalFlags): Promise<void> {
  throw new Refusal("unavailable", "This version cannot run a canary.");
}
