import type { Command } from "commander";

export function registerHook(_program: Command): void {}
