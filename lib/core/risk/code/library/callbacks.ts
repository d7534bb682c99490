// Functions that are handed to a library, which may call them.
import { type ScriptCall, TEMPORARY } from "../evaluate/call";
import { lineage } from "../evaluate/members";
import type { Run } from "../evaluate/run";
import { elementsOf, opaque, optionsOf, text, type Value } from "../evaluate/values";
import { rootOf } from "./names";

const SERVER =
  /^(?:express|koa|@koa\/router|fastify|hono|polka|restify|next|socket|ws|flask|fastapi|starlette|django|tornado|gradio|streamlit|tkinter|mcp|@modelcontextprotocol\/sdk)$/;
const AWAITS_REQUESTS =
  /^(?:createServer|serve|start_server|route|add_(?:url_rule|route|api_route|routes)|add_argument|add_option|signal|callable|signature|getsource|help|type|id|repr|update_wrapper)$/;
const ROUTE = /^(?:get|post|put|patch|delete|all|use)$/;
const TEST = /(?:^|\.)(?:it|test|specify|bench)(?:$|[.(])/;
const HOOK =
  /^(?:setup|teardown)(?:_?(?:class|module|function|method|test_?data))?$|^async(?:setup|teardown)$|^pytest_|^global_?(?:setup|teardown)$/i;
const FOR_EACH = /^(?:forEach|map|flatMap|filter|find|some|every|each)$/;

/** A server's handlers wait for requests, so starting it does not run them. */
function onlyKeeps(call: ScriptCall): boolean {
  const { method, first, run } = call;
  if (run.start.counts === "hooks" && TEST.test(call.name) && !/before|after|describe|suite/.test(method))
    return true;
  if (AWAITS_REQUESTS.test(method) || (ROUTE.test(method) && /^[/*]/.test(first.value))) return true;
  if (method === "on" && /^(?:request|connection|upgrade)$/.test(first.value)) return true;
  return SERVER.test(rootOf(call.name)) && !/^(?:listen|ready|close|atomic|on_commit)$/.test(method);
}

/** Calls each function among the arguments, with what the library is likely to give it. */
export function runCallbacks(call: ScriptCall, result: Value): void {
  const { run } = call;
  const mayCall = (each: Value): unknown => each.closure ?? each.fields ?? each.items ?? each.options;
  if (!call.values.some(mayCall) && !FOR_EACH.test(call.method)) return;
  const handed = call.values
    .flatMap((each) =>
      each.fields && !each.bases && !each.name ? [...each.fields.values()] : (each.items ?? each),
    )
    .flatMap(optionsOf);
  // A library's own function may be handed on too, as in `files.forEach(fs.unlinkSync)`.
  const callbacks = handed.filter(
    (each) => each.closure ?? (FOR_EACH.test(call.method) && each.name && each === call.first),
  );
  if (callbacks.length === 0 || onlyKeeps(call)) return;
  const given = FOR_EACH.test(call.method)
    ? elementsOf(call.receiver).slice(0, 1)
    : run.isPython
      ? []
      : [result.items ? opaque() : result, result];
  const wasTesting = run.isTesting;
  run.isTesting ||=
    run.start.counts !== "hooks" &&
    !run.isPython &&
    (TEST.test(call.name) || /^(?:describe|suite)$/.test(call.method));
  for (const callback of callbacks)
    run.perhaps(() => run.call(callback, { positional: given, isOpen: true }, call.scope));
  run.isTesting = wasTesting;
}

/** Calls a function that nothing in the script calls. A method gets an object of its class. */
export function callUncalled(value: Value, self: Value | undefined, run: Run): Value {
  const { node, scope } = value.closure!;
  const named = new Map<string, Value>();
  for (const { value: parameter } of node.parameters) {
    if (parameter.type !== "name" || !run.isPython) continue;
    // pytest gives a fixture those that its parameters name.
    const fixture = scope.module.variables.get(parameter.name);
    if (/^tmp_?(?:path|dir)$/.test(parameter.name))
      named.set(parameter.name, { ...text(TEMPORARY), name: "<path>" });
    else if (
      fixture?.role === "context" &&
      fixture.closure &&
      fixture.closure.node !== node &&
      run.start.counts === "hooks"
    )
      named.set(parameter.name, run.call(fixture, { positional: [], isOpen: true }, scope));
  }
  return run.perhaps(() =>
    run.call(
      value.role === "static" ? value : { ...value, self },
      { positional: [], named, isOpen: true },
      scope,
    ),
  );
}

/** Calls the functions and methods that fit, in the order in which they were defined. */
export function callAll(
  run: Run,
  fits: (name: string, value: Value, owner: Value | undefined) => boolean,
): void {
  const objects = new Map<Value, Value>();
  for (const [node, { value, owner }] of run.uncalled) {
    const neighbours = owner?.fields ?? value.closure!.scope.variables;
    run.inspector.machine.spend(neighbours.size / 64);
    const name = [...neighbours].find(([, each]) => each.closure?.node === node);
    if (!fits(name?.[0] ?? "", name?.[1] ?? value, owner)) continue;
    run.uncalled.delete(node);
    if (owner && !objects.has(owner)) objects.set(owner, { ...opaque(), fields: new Map(), bases: [owner] });
    callUncalled(value, owner && objects.get(owner), run);
  }
}

export const isHook = (name: string, value: Value): boolean => HOOK.test(name) || value.role === "context";

/** What `unittest.main()` runs. */
export function isTestMethod(name: string, _: Value, owner: Value | undefined): boolean {
  return (
    owner !== undefined &&
    (HOOK.test(name) || name.startsWith("test")) &&
    lineage(owner).some((each) => /TestCase$/.test(each.name ?? ""))
  );
}
