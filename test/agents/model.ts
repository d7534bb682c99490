// A model that makes the calls it is given, one a turn, in whichever provider's protocol it is asked.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";

/** Tells the agent's main conversation from those of its subagents and its side questions. */
export const PROMPT = "Work through the scripted steps.";

export interface ScriptedCall {
  name: string;
  /** Text for a tool that takes no JSON. */
  args: object | string;
  namespace?: string;
}

type Event = { type?: string } & Record<string, unknown>;
type Protocol = (call: ScriptedCall | undefined, id: string) => Event[];

const anthropic: Protocol = (call, id) => {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const [block, delta] = call
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.args) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: "Done." },
      ];
  return [
    {
      type: "message_start",
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
};

const openAi: Protocol = (call, id) => {
  const called = { call_id: `call_${id}`, name: call?.name, namespace: call?.namespace };
  const item = !call
    ? { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] }
    : typeof call.args === "string"
      ? { type: "custom_tool_call", ...called, input: call.args }
      : { type: "function_call", ...called, arguments: JSON.stringify(call.args) };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  ];
};

const google: Protocol = (call) => {
  const part = call ? { functionCall: { name: call.name, args: call.args } } : { text: "Done." };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
};

const PROTOCOLS: [RegExp, Protocol][] = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, openAi],
  [/:streamGenerateContent/, google],
];

export async function startModel() {
  let calls: ScriptedCall[] = [];
  let turns = 0;
  const heard: string[] = [];
  const server = createServer(async (request, response) => {
    const body = await readText(request);
    const protocol = PROTOCOLS.find(([path]) => path.test(request.url!))?.[1];
    if (!protocol) return void response.writeHead(404).end("{}");
    const isMain = body.includes(PROMPT) && /"(input_schema|parameters\w*)":/.test(body);
    if (isMain) heard.push(body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of protocol(isMain ? calls.shift() : undefined, String(++turns)))
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end();
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** The requests of the main conversation, since the script was set. */
    heard,
    script(next: ScriptedCall[]) {
      calls = [...next];
      heard.length = 0;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
