import { isKnown, ORIGIN } from "../../../shell/data";
import type { Call } from "../../commands/call";
import { isLoopback } from "../../commands/hosts";

export const leavesMachine = ({ hosts }: Call): boolean => hosts.some((host) => !isLoopback(host));

export const sendsLocalData = (call: Call): boolean =>
  ((call.sent ?? 0) & (ORIGIN.localData | ORIGIN.secret)) !== 0 && leavesMachine(call);

/** What is piped in counts as local data unless it was written out in the command. */
export function originOfInput({ stdin }: Call): number {
  if (!stdin) return 0;
  return stdin.origin | (isKnown(stdin.value) ? 0 : ORIGIN.localData);
}
