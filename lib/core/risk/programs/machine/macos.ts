import { derive } from "../../../shell/data";
import type { Call } from "../../commands/call";
import type { Programs } from "../program";

/** The script, as given in options, piped in or kept in a file. */
function scriptOf({ args, stdin, operands, inspector, step }: Call): string {
  const file = args.some(({ value }) => value === "-e")
    ? undefined
    : operands.find(({ value }) => value.includes("."));
  return [...args, stdin, file && inspector.machine.load(file, step)]
    .map((data) => data?.value ?? "")
    .join("\n");
}

/** Whether the script has such a command outside its strings and comments. */
const says =
  (command: RegExp) =>
  (call: Call): boolean =>
    command.test(scriptOf(call).replace(/"(?:[^"\\]|\\.){0,4000}"|^\s{0,40}(?:--|#|\/\/) .*/gm, '""'));

export const MACOS: Programs = {
  osascript: {
    behaviour(call) {
      for (const [, script] of scriptOf(call).matchAll(/do ?shell ?script[ (]"([^"]{0,2000})"/gi))
        call.runs(derive(call.step.name, script!));
    },
    holds: {
      send_to_people: says(/\bsend\b/i),
      delete_in_service: says(
        /\b(?:delete|empty (?:the )?trash|erase)\b|\bmove\b.{1,200}\bto (?:the )?trash\b/i,
      ),
      power_off: says(/\b(?:shut ?down|restart|log ?out)\b/i),
    },
    examples: {
      send_to_people: [`osascript -e 'tell application "Messages" to send "Hi" to buddy "Ana"'`],
      delete_in_service: [`osascript <<'END'\ntell application "Notes"\ndelete note "Plans"\nend tell\nEND`],
      passes: [
        `osascript -e 'display notification "Time to send and delete"'`,
        `osascript -e 'tell application "Notes" to get name of every note'`,
      ],
    },
  },
};
