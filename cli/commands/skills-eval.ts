import type { Command } from "commander";

export function registerSkillsEval(_skills: Command): void {}
