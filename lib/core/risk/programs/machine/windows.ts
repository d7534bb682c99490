import type { Call } from "../../commands/call";
import { interpreter } from "../development/interpreters";
import type { Programs } from "../program";

const destroys = (call: Call): boolean =>
  call.mentions(
    /\b(?:remove-\w|format-volume|clear-disk|(?:stop|restart)-(?:computer|service)|invoke-expression|iex\b|rmdir|del\b|rd\b|rm\b)|^-enc/i,
  );

export const WINDOWS: Programs = {
  pwsh: {
    behaviour: interpreter,
    holds: { powershell_destroys: destroys },
    examples: {
      powershell_destroys: ["pwsh -c 'Remove-Item -Recurse C:/data'"],
      passes: ["pwsh -c Get-ChildItem"],
    },
  },
  "powershell cmd": {
    holds: { powershell_destroys: destroys },
    examples: { powershell_destroys: ["cmd.exe /c rd /s data"] },
  },
  schtasks: { holds: { run_later: "/create" } },
};
