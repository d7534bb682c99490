// Gulp's tasks, of which only those run that the command line reaches.
import type { Handler, Library, ScriptCall } from "../evaluate/call";
import { isCallable, native, opaque, type Value } from "../evaluate/values";

const MOST_RUNS = 16;

/** A task is given as a function, or by the name that it was registered or exported with. */
function runTask(call: ScriptCall, task: Value): void {
  if (task.items) return task.items.forEach((each) => runTask(call, each));
  const exported = call.scope.module.variables.get("module")?.fields?.get("exports")?.fields;
  const body = isCallable(task)
    ? task
    : (call.run.session.notes.get(`gulp ${task.value}`) ?? exported?.get(task.value));
  if (body) call.invoke(body, opaque());
}

function inTurn(tasks: Value[]): Value {
  let runs = 0;
  return native((call) => {
    // Tasks may name each other in a circle.
    if (runs++ < MOST_RUNS) for (const task of tasks) runTask(call, task);
  });
}

const task: Handler = (call) => {
  const { run, first, positional } = call;
  const name = first.closure ? first.closure.node.name : first.value;
  const steps = first.closure ? [first] : positional.slice(1);
  const body = inTurn(steps.length > 0 ? steps : [first]);
  if (steps.length > 0) run.note(`gulp ${name}`, body);
  return body;
};

export const GULP: Library = [[/^gulp$/, { task, "series parallel": (call) => inTurn(call.positional) }]];
