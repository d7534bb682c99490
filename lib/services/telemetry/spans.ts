import { SpanKind, type Attributes } from "@opentelemetry/api";
import type { WireAction } from "@/lib/core/api/actions";
import type { Transition } from "@/lib/core/gate/lifecycle";
import { maskText } from "@/lib/core/text/mask";
import { keyedHash } from "../keys";
import type { Observer } from "./observers";
import type { TraceSettings } from "./settings";
import { openTracer, type FinishedSpan } from "./tracer";

const ENDS_A_CALL = new Set<Transition>(["rejected", "expired", "cancelled", "settled", "failed", "lost"]);

type Call = Pick<WireAction, "id" | "kind" | "state" | "tool" | "session" | "verdict" | "score"> & {
  agentId: string;
  digest: string;
};

/** The agent chooses these, so whatever does not look like an id leaves only as a hash. */
function idOrHash(text: string | null | undefined): string | undefined {
  if (!text) return undefined;
  if (/^[\w.-]{1,64}$/.test(text) && maskText(text) === text) return text;
  return `hash:${keyedHash("check", `span ${text}`).slice(0, 16)}`;
}

/** Every attribute that leaves is named here or below. None holds arguments, results, reasons or people. */
function describe(call: Call): Attributes {
  return {
    "gen_ai.tool.name": idOrHash(call.tool),
    "gen_ai.agent.id": call.agentId,
    "gen_ai.conversation.id": idOrHash(call.session),
    "countersign.action.id": call.id,
    "countersign.action.kind": call.kind,
    "countersign.action.state": call.state,
    "countersign.action.digest": call.digest,
    "countersign.verdict": call.verdict,
    "countersign.score": call.score,
  };
}

/** The whole of a call, from its proposal to its end, as the GenAI conventions have it. */
function executeTool(call: Call, start: Date, end: Date): FinishedSpan {
  const attributes: Attributes = {
    ...describe(call),
    "gen_ai.operation.name": "execute_tool",
    "error.type": call.state === "settled" ? undefined : call.state,
  };
  const name = `execute_tool ${attributes["gen_ai.tool.name"]}`;
  return { name, actionId: call.id, isRoot: true, start, end, attributes };
}

export function spanObserver(settings: TraceSettings): Observer {
  const { record, close } = openTracer(settings);
  return {
    proposed({ action, agentId, seconds, traceparent, identify }) {
      const { digest, callId } = identify();
      const call = { ...action, agentId, digest };
      const end = new Date();
      const start = new Date(end.getTime() - seconds * 1000);
      const attributes = { ...describe(call), "gen_ai.tool.call.id": idOrHash(callId) };
      const kind = SpanKind.SERVER;
      record({ name: "countersign.gate", actionId: call.id, traceparent, kind, start, end, attributes });
      if (action.verdict === "block") record(executeTool(call, start, end));
    },
    moved({ action, from, via, at }) {
      if (action.kind !== "tool_call") return;
      const attributes = { ...describe(action), "countersign.transition": via };
      const step = { actionId: action.id, end: at, attributes };
      if (from === "held") record({ ...step, name: "countersign.hold", start: action.createdAt });
      if (from === "reversing") record({ ...step, name: "countersign.undo", start: at });
      // A late outcome follows a call that has already ended as unknown.
      if (ENDS_A_CALL.has(via) && from !== "unknown") record(executeTool(action, action.createdAt, at));
    },
    close,
  };
}
