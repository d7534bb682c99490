// Every command's start pays for what these modules import, so each loads its heavy code inside its action.
import { Command } from "commander";
import { version } from "@/package.json";
import { registerAccess } from "./commands/access";
import { registerAudit } from "./commands/audit";
import { registerBackup } from "./commands/backup";
import { registerCheck } from "./commands/check";
import { registerConnect } from "./commands/connect";
import { registerDisconnect } from "./commands/disconnect";
import { registerDoctor } from "./commands/doctor";
import { registerHook } from "./commands/hook";
import { registerHost } from "./commands/host";
import { registerPassword } from "./commands/password";
import { registerReview } from "./commands/review";
import { registerService } from "./commands/service";
import { registerSessions } from "./commands/sessions";
import { registerSkills } from "./commands/skills";
import { registerStaged } from "./commands/staged";
import { registerStart } from "./commands/start";
import { registerToken } from "./commands/token";
import { inertLine } from "./terminal";

export function createProgram(): Command {
  const program = new Command("countersign")
    .description("A self-hosted approval console for AI agents")
    .version(version)
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(`${inertLine(text)}\n`) });

  registerStart(program);
  registerService(program);
  registerConnect(program);
  registerDisconnect(program);
  registerDoctor(program);
  registerHost(program);
  registerHook(program);
  registerCheck(program);
  registerReview(program);
  registerStaged(program);
  registerSessions(program);
  registerSkills(program);
  registerAudit(program);
  registerBackup(program);
  registerAccess(program);
  registerToken(program);
  registerPassword(program);

  return program;
}
