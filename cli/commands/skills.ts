import type { Command } from "commander";
import { HELP_GROUPS } from "./help-groups";
import { repeated } from "./repeated";
import { registerSkillsEval } from "./skills-eval";
import type { ScanFlags } from "../offline/skills-scan";

export function registerSkills(program: Command): void {
  const skills = program
    .command("skills")
    .helpGroup(HELP_GROUPS.offline)
    .description("scan skills or try them in a canary, as in CI");
  registerSkillsEval(skills);
  skills
    .command("scan")
    .description("scan every file in a folder of skills; runs nothing")
    .argument("<dir>", "one skill, or a folder of them")
    .option("--allow-host <host>", "allow this host, or *.domain, and fail on others; repeatable", repeated)
    .option("--allow-hosts <file>", "the same from a file, with a host on each line")
    .option("--baseline <file>", "pass the reviewed findings that this file lists")
    .option("--update-baseline", "first rewrite that file to accept every finding that now fails")
    .option("--sarif <file>", "write the findings as SARIF 2.1.0")
    .option("--sbom <file>", "write the declared dependencies as CycloneDX 1.6")
    .option("--json", "print one JSON object")
    .action(async (folder: string, flags: ScanFlags) => {
      const { scanFolder } = await import("../offline/skills-scan");
      const { output, passed } = scanFolder(folder, flags);
      process.stdout.write(`${output}\n`);
      if (!passed) process.exitCode = 1;
    });
}
