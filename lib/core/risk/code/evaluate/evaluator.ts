import { merged } from "../../../merged";
import { UNKNOWN } from "../../../shell/data";
import { judgeCall, judgeDecorator } from "../library";
import { starredName } from "../library/stars";
import { libraryValue } from "../library/constants";
import { parseCode } from "../syntax/parse";
import { type AssignNode, type CallNode, type Item, namesIn, type Node } from "../syntax/tree";
import { ScriptCall } from "./call";
import { runFor, runIf, runLogic, runTry, runWhile } from "./control";
import { assignTo, Calls, defineClass, parentOf } from "./functions";
import { indexOf, lineage, memberOf, read } from "./members";
import { importModule } from "./modules";
import { operate } from "./operators";
import { type Arguments, Run } from "./run";
import { Scope, type Unit } from "./scope";
import {
  constant,
  either,
  elementsOf,
  isCallable,
  isExact,
  joined,
  list,
  MOST_ITEMS,
  native,
  NONE,
  opaque,
  optionsOf,
  originOf,
  record,
  text,
  type Value,
} from "./values";

const EFFORT_PER_STEP = 0.25;

/** Runs code on what is known of its values, and has each call to a library judged. Nothing really runs. */
export class Evaluator extends Run {
  private readonly calls = new Calls(this);

  execute(unit: Unit, scope: Scope): Value {
    const { machine } = this.inspector;
    const { program, effort } = parseCode(unit.code.value, this.language, unit.path);
    // Files are bounded by their sizes too. A text that was too much to parse has cost more than any walk may.
    machine.spend(program && unit.code.source ? effort / 8 : effort);
    const before = this.unit;
    this.units.add((this.unit = unit));
    const result = this.evaluate(program!, scope);
    this.unit = before ?? unit;
    return result;
  }

  evaluate(node: Node, scope: Scope): Value {
    this.steps++;
    this.inspector.machine.spend(EFFORT_PER_STEP);
    switch (node.type) {
      case "literal":
        return typeof node.value === "string" ? text(node.value) : constant(node.value);
      case "name":
        return this.variable(node.name, scope);
      case "template":
        return this.charged(joined(this.each(node.parts, scope)));
      case "list":
        return this.list(node.items, scope);
      case "record": {
        const { named, isOpen } = this.arguments(node.items, scope);
        return record(named, isOpen);
      }
      case "member": {
        const object = this.evaluate(node.object, scope);
        const key = this.evaluate(node.key, scope);
        if (object.items && node.key.type !== "literal") this.choices++;
        return node.isIndex ? this.charged(indexOf(object, key, this)) : memberOf(object, key.value, this);
      }
      case "operator":
        return this.operator(node, scope);
      case "call":
        return this.callNode(node, scope);
      case "assign":
        return this.assign(node, scope);
      case "function": {
        const value = merged(opaque(), { closure: { node, scope } });
        if (scope.unit.depth === 0) this.uncalled.set(node, { value });
        return value;
      }
      case "class":
        return defineClass(this.each(node.bases, scope), node.body, scope, this);
      case "block":
        return this.each(node.body, node.isScope ? new Scope(scope.unit, scope, true) : scope).at(-1) ?? NONE;
      case "unknown":
        return opaque(originOf(this.each(node.parts, scope)));
      case "if":
        return runIf(node, scope, this);
      case "import":
        return node.takes === "all"
          ? this.importEverything(node.module, scope)
          : importModule(node.module, scope, this, node.takes === "some");
      default:
        this.statement(node, scope);
        return NONE;
    }
  }

  private statement(node: Node, scope: Scope): void {
    const { frame } = scope;
    if (node.type === "for") runFor(node, scope, this);
    else if (node.type === "while") runWhile(node, scope, this);
    else if (node.type === "try") runTry(node, scope, this);
    else if (node.type === "global") frame.outer = new Set([...(frame.outer ?? []), ...node.names]);
    else if (node.type === "yield") {
      const value = this.evaluate(node.value, scope);
      this.memory.extend((frame.yields ??= list([], frame.depth)), node.spreads ? value : list([value]));
    } else if (node.type === "leave") {
      const value = this.evaluate(node.value, scope);
      if (node.how === "return") frame.results?.push(value);
      // In broken code a `return` can land outside its function, where it must not hide the rest.
      if (node.how !== "return" || frame.results) this.leaving ??= node.how;
    }
  }

  /** The values of these in turn, as far as they are reached. */
  private each(nodes: Node[], scope: Scope): Value[] {
    const values: Value[] = [];
    for (const node of nodes) {
      if (this.leaving && this.start.counts !== "everything") break;
      this.leaving = undefined;
      values.push(this.evaluate(node, scope));
    }
    return values;
  }

  /** Whatever can enlarge a value pays for its size. */
  private charged(value: Value): Value {
    let size = 0;
    for (const each of optionsOf(value)) size += each.value.length + (each.items?.length ?? 0) + 4;
    this.steps += size >> 5;
    this.inspector.machine.spend(size / 64);
    return value;
  }

  private variable(name: string, scope: Scope): Value {
    const found = read(scope.holder(name)?.variables, name);
    if (found) return found;
    if (name === "super") return this.isPython ? native(() => parentOf(scope)) : parentOf(scope);
    if (name.includes(UNKNOWN)) return opaque();
    return libraryValue(name, this) ?? starredName(name, scope.module, this) ?? opaque(0, name.slice(0, 200));
  }

  private assign(node: AssignNode, scope: Scope): Value {
    const now = (): Value => {
      const value = this.evaluate(node.value, scope);
      assignTo(node.target, value, node.declares, scope, this);
      return value;
    };
    if (!node.imports || !scope.unit.isProgram) return now();
    const holder = node.declares === "block" ? scope : scope.frame;
    const names = namesIn(node.target);
    const deferred = (): void => {
      for (const name of names) this.memory.set(holder.variables, name, opaque());
      now();
    };
    for (const name of names) this.memory.set(holder.variables, name, { ...opaque(), deferred });
    return NONE;
  }

  private operator(node: Extract<Node, { type: "operator" }>, scope: Scope): Value {
    if (node.operator === "and" || node.operator === "or" || node.operator === "??")
      return runLogic(node, scope, this);
    const operands = this.each(node.operands, scope);
    const [first = opaque()] = operands;
    if (node.operator !== "enter") return this.charged(operate(node.operator, operands, this));
    const method = (...names: string[]): Value | undefined => {
      const name = names.find((each) => lineage(first).some(({ fields }) => fields?.has(each)));
      return name === undefined
        ? undefined
        : this.call(this.member(first, name), { positional: [], isOpen: true }, scope);
    };
    const entered = method("__enter__", "__aenter__");
    method("__exit__", "__aexit__");
    return entered ?? first;
  }

  private list(items: Item[], scope: Scope): Value {
    if (!items.some(({ spread }) => spread))
      return list(
        items.map(({ value }) => this.evaluate(value, scope)),
        this.memory.depth,
      );
    const whole = list([], this.memory.depth);
    for (const { value, spread } of items) {
      const part = this.evaluate(value, scope);
      if (!spread) this.memory.extend(whole, list([part]));
      else if (!part.options?.every((each) => each.items)) this.memory.extend(whole, part);
      else this.memory.extend(whole, { ...list(elementsOf(part)), sure: [] });
    }
    return this.charged(whole);
  }

  private arguments(items: Item[], scope: Scope): Arguments {
    const args: Arguments = { positional: [], named: undefined, isOpen: false, isTemplate: false };
    for (const item of items) {
      const key = item.key && this.evaluate(item.key, scope);
      const value = this.evaluate(item.value, scope);
      if (key) {
        (args.named ??= new Map()).set(key.value, value);
        args.isOpen ||= !isExact(key);
      } else if (item.spread === "**") {
        for (const each of optionsOf(value)) {
          const named = (args.named ??= new Map());
          if (each.fields && !value.options) for (const [name, field] of each.fields) named.set(name, field);
          else if (each.fields)
            for (const [name, field] of each.fields)
              named.set(name, either([field, named.get(name) ?? NONE]));
          // What is not known may replace any switch that came before it.
          else if (each.constant === undefined)
            for (const [name, field] of named) if (field.constant !== undefined) named.set(name, opaque());
          args.isOpen ||= each.isOpen || (!each.fields && each.constant === undefined);
        }
      } else if (item.spread) {
        args.positional.push(...elementsOf(value).slice(0, MOST_ITEMS));
        args.isOpen ||= !value.items || value.isOpen;
      } else args.positional.push(value);
    }
    this.inspector.machine.spend((args.positional.length + (args.named?.size ?? 0)) / 8);
    return args;
  }

  private callNode(node: CallNode, scope: Scope): Value {
    const callee = this.evaluate(node.callee, scope);
    const args = this.arguments(node.args, scope);
    args.isTemplate = node.isTag;
    if (this.leaving) return opaque();
    const before = this.range;
    this.range = this.locate(scope.unit, node.from, node.to);
    const result = node.decorates
      ? this.decorate(callee, args.positional[0]!, scope)
      : this.call(callee, args, scope, node.callee.type === "name" ? node.callee.name : undefined);
    this.range = before;
    return this.charged(result);
  }

  /** A decorator that is not understood leaves its function as it is. */
  private decorate(decorator: Value, subject: Value, scope: Scope): Value {
    const args = { positional: [subject] };
    const result = isCallable(decorator)
      ? this.call(decorator, args, scope)
      : judgeDecorator(new ScriptCall(decorator, args, scope, this));
    return result && (isCallable(result) || result.isClass) ? result : subject;
  }

  call(callee: Value, args: Arguments, scope: Scope, written?: string): Value {
    if (callee.options) {
      const callable = callee.options.filter((each) => each.constant === undefined);
      return this.oneOf(callable.map((each) => () => this.call(each, args, scope, written)));
    }
    if (callee.native) return callee.native(new ScriptCall(callee, args, scope, this)) ?? opaque();
    if (callee.closure) return this.calls.follow(callee, args);
    if (callee.isClass) return this.calls.instantiate(callee, args, scope);
    const method = callee.bases && (this.isPython ? "__call__" : "constructor");
    if (method) return this.call(this.member(callee, method), args, scope);
    return judgeCall(new ScriptCall(callee, args, scope, this, written));
  }

  member(object: Value, key: string): Value {
    return memberOf(object, key, this);
  }

  import(specifier: string, scope: Scope): Value {
    return importModule(specifier, scope, this);
  }

  private importEverything(specifier: string, scope: Scope): Value {
    let loaded = scope.unit.isProgram ? undefined : this.import(specifier, scope);
    scope.module.stars = [() => (loaded ??= this.import(specifier, scope)), ...(scope.module.stars ?? [])];
    return NONE;
  }
}
