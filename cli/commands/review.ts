import { type Command, Option } from "commander";
import { type Baseline, BASELINES } from "@/lib/core/hermes/posture/baselines";
import { HELP_GROUPS } from "./help-groups";

export function registerReview(program: Command): void {
  program
    .command("review")
    .helpGroup(HELP_GROUPS.offline)
    .description("review a Hermes home's allowlist and settings, offline; changes nothing")
    .argument("<home>", "a Hermes home, with the profiles under it")
    .option("--json", "print one JSON object")
    .addOption(
      new Option("--baseline <name>", "what to compare the settings with")
        .choices(BASELINES)
        .default("laptop"),
    )
    .action(async (home: string, { json, baseline }: { json?: boolean; baseline: Baseline }) => {
      const { isGrave, reviewHome } = await import("../offline/review-home");
      const { reviewJson, reviewText } = await import("../offline/review-output");
      const profiles = reviewHome(home, baseline);
      process.stdout.write(`${json ? reviewJson(profiles) : reviewText(profiles)}\n`);
      if (profiles.some(({ findings }) => findings.some(isGrave))) process.exitCode = 1;
    });
}
