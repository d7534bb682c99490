import type { Command } from "commander";
import { addConsoleOptions } from "../console-client";
import type { DoctorOptions } from "../hermes/doctor";

export function registerDoctor(program: Command): void {
  const command = program
    .command("doctor")
    .description("prove, through Hermes itself, that the console stops a harmless probe")
    .option("--home <dir>", "the profile's folder (default: the one that `hermes` uses)")
    .option("--python <path>", "the Python that Hermes runs on (default: found from `hermes` on PATH)");
  addConsoleOptions(command).action(async (options: DoctorOptions) =>
    (await import("../hermes/doctor")).doctor(options),
  );
}
