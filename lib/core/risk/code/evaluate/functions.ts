import { LIMITS } from "../../../limits";
import { merged } from "../../../merged";
import type { AssignNode, FunctionNode, Item, Node } from "../syntax/tree";
import { indexOf, lineage, setMember } from "./members";
import type { Arguments, Run } from "./run";
import { Scope } from "./scope";
import {
  either,
  elementsOf,
  isCallable,
  isWhole,
  list,
  listLike,
  NONE,
  opaque,
  optionsOf,
  originOf,
  record,
  text,
  type Value,
} from "./values";

/** How far calls are followed once they are inside the project's program. */
const CALLS_INTO_PROGRAM = 6;

function withFallback(
  given: Value | undefined,
  { fallback }: Item,
  scope: Scope,
  run: Run,
): Value | undefined {
  if (!fallback || (given && (run.isPython || given.constant !== null))) return given;
  return run.evaluate(fallback, scope);
}

/** Gives a value to a variable, a field or a pattern of them. */
export function assignTo(
  target: Node,
  value: Value,
  declares: AssignNode["declares"],
  scope: Scope,
  run: Run,
): void {
  if (target.type === "name") {
    const isOuter = !declares || scope.frame.outer?.has(target.name);
    const holder = isOuter
      ? (scope.holder(target.name) ?? scope.module)
      : declares === "block"
        ? scope
        : scope.frame;
    run.memory.set(holder.variables, target.name, value);
  } else if (target.type === "member") {
    setMember(run.evaluate(target.object, scope), run.evaluate(target.key, scope), value, run);
  } else if (target.type === "list" || target.type === "record") {
    const gathers = target.items.findIndex(({ spread }) => spread);
    for (const [index, item] of target.items.entries()) {
      const after = target.items.length - index - 1;
      const place = gathers >= 0 && index > gathers ? -after - 1 : index;
      let part: Value;
      if (item.key) part = run.member(value, run.evaluate(item.key, scope).value);
      else if (item.spread === "**") part = value;
      else if (item.spread)
        part = isWhole(value)
          ? list(value.items!.slice(index, -after || undefined))
          : listLike(elementsOf(value));
      else part = indexOf(value, merged(text(String(place)), { constant: place }), run);
      assignTo(item.value, withFallback(part, item, scope, run)!, declares, scope, run);
    }
  } else run.evaluate(target, scope);
}

function bindParameters({ parameters }: FunctionNode, args: Arguments, scope: Scope, run: Run): void {
  const [positional, named] = [[...args.positional], new Map(args.named)];
  for (const parameter of parameters) {
    const name = parameter.value.type === "name" ? parameter.value.name : "";
    let given: Value | undefined;
    if (parameter.spread === "*")
      given = { ...list(positional.splice(0), run.memory.depth), isOpen: args.isOpen };
    else if (parameter.spread) given = record(named, args.isOpen);
    else given = named.get(name) ?? positional.shift();
    named.delete(name);
    let value = withFallback(given, parameter, scope, run);
    // An argument that may be missing leaves a default path as it is, but not a default switch.
    if (!given && args.isOpen && (!value || value.constant !== undefined || value.fields)) value = opaque();
    assignTo(parameter.value, value ?? (run.isPython ? opaque() : NONE), "function", scope, run);
  }
}

/** Follows calls to the script's own functions and classes. */
export class Calls {
  private readonly active: { node: FunctionNode; isProgram: boolean }[] = [];
  /** Once detail is too dear, a function is not followed twice with the same arguments. */
  private readonly results = new Map<FunctionNode, Map<string, Value>>();

  constructor(private readonly run: Run) {}

  follow(callee: Value, args: Arguments): Value {
    const { run, active } = this;
    const { node, scope } = callee.closure!;
    const { isProgram } = scope.unit;
    const origin = originOf(args.positional);
    run.inspector.machine.spend(1 + active.length / 16);
    if (active.filter((each) => each.node === node).length > (run.isThrifty ? 0 : 1)) return opaque(origin);
    if (
      isProgram &&
      (run.isThrifty || active.filter((each) => each.isProgram).length >= CALLS_INTO_PROGRAM)
    ) {
      [run.reads, run.delegates] = [false, true];
      return opaque(origin);
    }
    if (active.length >= LIMITS.nesting) {
      run.inspector.machine.observer.problem("too_deep", run.range, 0);
      return opaque(origin);
    }
    if (!run.isThrifty) return this.enter(callee, args);
    const given = [...args.positional, ...(args.named?.values() ?? [])].flatMap(
      (each) => each.items ?? optionsOf(each),
    );
    const [key, known] = [
      given.map(({ value, name }) => name ?? value.slice(0, 200)).join("\n"),
      this.results.get(node) ?? new Map<string, Value>(),
    ];
    if (!known.has(key)) this.results.set(node, known.set(key, this.enter(callee, args)));
    return known.get(key)!;
  }

  private enter({ closure, self, role, mocks }: Value, args: Arguments): Value {
    const { run } = this;
    const { node, scope: home } = closure!;
    const [scope, caller] = [new Scope(home.unit, home), run.unit];
    run.uncalled.delete(node);
    this.active.push({ node, isProgram: home.unit.isProgram });
    run.unit = home.unit;
    if (!node.isArrow && (self || !run.isPython)) scope.variables.set("this", self ?? opaque());
    bindParameters(
      node,
      self && run.isPython ? { ...args, positional: [self, ...args.positional] } : args,
      scope,
      run,
    );
    scope.results = [];
    scope.depth = run.memory.depth;
    const outerMocks = run.mocks;
    if (mocks) run.mocks = [...outerMocks, ...mocks];
    run.evaluate(node.body(), scope);
    run.mocks = outerMocks;
    if (!run.leaving) scope.results.push(NONE);
    // A method that only raises is there to be replaced, and a promise that fails stops nothing yet.
    if (run.leaving !== "exit" && (run.leaving !== "throw" || self || !run.isPython)) run.leaving = undefined;
    this.active.pop();
    run.unit = caller;
    if (!scope.yields) return either(scope.results);
    return role === "context" ? either(elementsOf(scope.yields)) : scope.yields;
  }

  instantiate(type: Value, args: Arguments, scope: Scope): Value {
    const { run } = this;
    const instance: Value = { ...record(), bases: [type] };
    const maker = run.isPython ? "__init__" : "constructor";
    const line = lineage(type);
    if (line.some(({ fields }) => fields?.has(maker))) run.call(run.member(instance, maker), args, scope);
    else {
      // A data class takes its fields in the order that it lists them.
      const declared = [...(type.fields ?? [])]
        .filter(([, value]) => !isCallable(value))
        .map(([name]) => name);
      for (const [index, value] of args.positional.entries())
        instance.fields!.set(declared[index] ?? "", value);
      for (const [name, value] of args.named ?? []) instance.fields!.set(name, value);
      if (args.isOpen)
        for (const name of declared) if (!args.named?.has(name)) instance.fields!.set(name, opaque());
      if (line.some(({ fields }) => fields?.has("__post_init__")))
        run.call(run.member(instance, "__post_init__"), { positional: [] }, scope);
    }
    return instance;
  }
}

export function defineClass(bases: Value[], body: Node, outer: Scope, run: Run): Value {
  const home = new Scope(outer.unit, outer);
  const inner = new Scope(outer.unit, home);
  const type: Value = { ...opaque(), fields: inner.variables, bases, isClass: true };
  home.variables.set("<class>", type);
  run.evaluate(body, inner);
  for (const [name, value] of inner.variables) {
    if (!value.closure) continue;
    // A method does not see its neighbours by their bare names.
    const method =
      value.closure.scope === inner ? { ...value, closure: { ...value.closure, scope: home } } : value;
    inner.variables.set(name, method);
    if (run.uncalled.has(value.closure.node))
      run.uncalled.set(value.closure.node, { value: method, owner: type });
  }
  return type;
}

/** `super`: the same object, without the class that the running method is in. */
export function parentOf(scope: Scope): Value {
  const [type, self] = ["<class>", "this"].map((name) => scope.holder(name)?.variables.get(name));
  return { ...record(), bases: type?.bases ?? [], self: self ?? opaque() };
}
