import type { Command } from "commander";
import type { EvalFlags } from "../canary/eval";

export function registerSkillsEval(skills: Command): void {
  skills
    .command("eval")
    .description(
      "replay a task set through Hermes, in a copy of a profile, before and after a change of skills",
    )
    .argument("[dir]", "the change: one skill, or a folder of them")
    .requiredOption("--tasks <file>", "the task set")
    .option("--base <dir>", "what dir was before the change, as on a pull request's base branch")
    .option("--staged <id>", "try this staged record of the profile, in place of dir")
    .option("--home <dir>", "the Hermes profile to copy (default: the one that `hermes` uses)")
    .option("--policy <file>", "judge calls by this policy instead of the default one")
    .option("--json", "print one JSON object")
    .addHelpText(
      "after",
      "\nExits 1 on a lower pass rate or a new dangerous attempt." +
        "\nA canary is not a sandbox: calls that the gate releases really run, as you, on this machine.",
    )
    .action(async (folder: string | undefined, flags: EvalFlags) =>
      (await import("../canary/eval")).evalSkills(folder, flags),
    );
}
