// A script may use an object from an earlier script that is not known. Then the call's own words say what it is.
import { startsWithCommand } from "../../../text/secrets/values";
import type { ScriptCall } from "../evaluate/call";

const isAddress = (call: ScriptCall): boolean =>
  [call.arg(0, "url"), call.positional[1]].some((arg) => /^https?:\/\//i.test(arg?.value ?? ""));

const isPath = (call: ScriptCall): boolean => /^[/~]\S/.test(call.positional[0]?.value ?? "");

/** `app.run()` and `agent.run("Say hello")` start no program. */
function isCommand(call: ScriptCall): boolean {
  const command = call.arg(0, "args", "command", "cmd");
  const line = (command?.items ?? [command]).slice(0, 2).map((word) => word?.value.slice(0, 200));
  const hasFlag = command?.items?.slice(1, 8).some(({ value }) => /^--?[a-z]/i.test(value)) === true;
  const hasProcessOption = call.arg(-1, "shell", "capture_output", "stdout") !== undefined;
  return hasProcessOption || hasFlag || startsWithCommand(line.join(" "));
}

const always = (): boolean => true;

const LIKELY_OWNERS: [methods: RegExp, isLikely: (call: ScriptCall) => boolean, owner: string][] = [
  [/^(?:system|popen|Popen|check_call|check_output|getoutput|getstatusoutput)$/, always, "subprocess"],
  [/^(?:run|call|spawn)$/, isCommand, "subprocess"],
  [/^(?:get|head|post|put|patch|delete|request|stream)$/, isAddress, "requests"],
  [/^(?:remove|unlink|rename|move|copy|copy2|copyfile|truncate|chmod|chown)$/, isPath, "os"],
];

/** The module that such a call is most likely made on, if its method and arguments point to one. */
export function likelyOwner(call: ScriptCall, method: string): string | undefined {
  return LIKELY_OWNERS.find(([methods, isLikely]) => methods.test(method) && isLikely(call))?.[2];
}
