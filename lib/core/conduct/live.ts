// The live gates: the audit's checks, run on what is new in a conversation and on the call that is proposed.
import type { CallConversation, ConductAnswer, Conversation, WireAction } from "../api/actions";
import { merged } from "../merged";
import { modeFor, type Policy } from "../policy";
import type { Finding, ToolArgs } from "../risk/types";
import { type Carried, packed, unpacked } from "./carried";
import { adviceOn, type Cause, findingsOf } from "./lapses";
import { advance } from "./progress";
import { readReply } from "./speech";
import { stepsOf } from "./steps";
import { turnsOf } from "./turns";

interface ProposedCall {
  tool: string;
  args: ToolArgs;
  isChange: boolean;
  parentSession?: string;
}

export interface Conduct {
  lapses: Cause[];
  findings: Record<"warn" | "hold", Finding[]>;
  /** What the adapter is told, once the call has its verdict. */
  answer: (action: Pick<WireAction, "verdict" | "reason">) => ConductAnswer;
}

export function isConversationWanted(policy: Policy, agent: string): boolean {
  return modeFor(policy, agent) !== "off" && Object.values(policy.conduct).some((gate) => gate !== "off");
}

/** Undefined if its state cannot be read. */
export function caughtUp({ state, messages }: Conversation, policy: Policy): Carried | undefined {
  const carried = unpacked(state);
  if (carried) for (const step of stepsOf(turnsOf({ messages }), policy)) advance(carried, step);
  return carried;
}

/** On a copy: the reply is read for good only with its results, since a call that was refused is no lapse. */
function lapsesOf(carried: Carried, reply: string, call: ProposedCall): Cause[] {
  const { tool, args, isChange } = call;
  const trial = unpacked(packed(carried))!;
  const step = {
    role: "assistant" as const,
    text: reply,
    ...readReply(reply),
    acts: [{ tool, args, isChange }],
  };
  const causes = advance(trial, step).map(({ cause }) => cause);
  // A subagent's brief is no person's word, and its parent was judged when it delegated.
  return call.parentSession === undefined ? causes : causes.filter((cause) => cause === "unverified");
}

function withoutState(lapses: Cause[], policy: Policy, wanted: boolean): Conduct {
  return { lapses, findings: findingsOf(lapses, policy), answer: () => ({ wanted }) };
}

export function judgeConduct(
  conversation: CallConversation,
  call: ProposedCall,
  policy: Policy,
  agent: string,
): Conduct {
  if (!isConversationWanted(policy, agent)) return withoutState([], policy, false);
  const carried = conversation === "unread" ? undefined : caughtUp(conversation, policy);
  if (conversation === "unread" || !carried)
    return withoutState(call.isChange ? ["unread"] : [], policy, true);

  const lapses = call.isChange ? lapsesOf(carried, conversation.reply, call) : [];
  const { warn, hold } = findingsOf(lapses, policy);
  const isWarned = carried.warnedAt === carried.turn;
  return {
    lapses,
    findings: { hold, warn: isWarned ? [] : warn },
    answer: ({ verdict, reason }) => {
      // Advice on a blocked call invites another try, so it is given only when the lapse is what blocked it.
      const isMendable = hold.some((finding) => reason?.includes(finding.reason));
      const isTold = verdict === "block" ? isMendable : !isWarned;
      const warning = isTold ? adviceOn(lapses, policy) : undefined;
      const warnedAt = warning && verdict === "allow" ? carried.turn : carried.warnedAt;
      return { wanted: true, state: packed(merged(carried, { warnedAt })), warning };
    },
  };
}
