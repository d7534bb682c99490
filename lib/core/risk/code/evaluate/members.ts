import { merged } from "../../../merged";
import { ORIGIN, UNKNOWN } from "../../../shell/data";
import { libraryValue, pathMember, variable } from "../library/constants";
import type { Run } from "./run";
import {
  across,
  constant,
  either,
  elementsOf,
  isExact,
  isWhole,
  NONE,
  opaque,
  optionsOf,
  text,
  type Value,
} from "./values";

const LONGEST_NAME = 200;
const MOST_ANCESTORS = 16;
export const ENVIRONMENT = /^(?:os\.environ|(?:process|Bun|Deno|import\.meta)\.env)$/;

/** Each use of a name reads all of it. Its start names the library, and its end the method. */
export const shortened = (name: string): string =>
  name.length > LONGEST_NAME ? `${name.slice(0, 40)}…${name.slice(-120)}` : name;

/** The object and the classes that it inherits from, nearest first. */
export function lineage(object: Value): Value[] {
  const line = [object];
  for (const each of line)
    if (line.length < MOST_ANCESTORS)
      line.push(...(each.bases ?? []).flatMap(optionsOf).slice(0, MOST_ANCESTORS));
  return line;
}

/** A variable or a field, with its import followed by now. */
export function read(table: Map<string, Value> | undefined, key: string): Value | undefined {
  const found = table?.get(key);
  if (!found?.deferred) return found;
  found.deferred();
  return table!.get(key)?.deferred ? opaque() : table!.get(key);
}

function bind(found: Value, object: Value, run: Run): Value {
  if (found.options) return across([found], ([each]) => bind(each!, object, run));
  const self = object.self ?? object;
  if (!found.closure || found.self || found.role === "static") return found;
  if (found.role === "property")
    return self.isClass ? found : run.call({ ...found, self }, { positional: [] }, found.closure.scope);
  if (found.role === "classmethod") return { ...found, self: self.isClass ? self : self.bases?.[0] };
  return run.isPython && (self.isClass || !self.bases) ? found : { ...found, self };
}

function field(object: Value, key: string, run: Run): Value {
  const line = lineage(object);
  for (const each of line) {
    const found = read(each.fields, key) ?? each.lookUp?.(key);
    // Python binds only the functions that it finds in a class.
    if (found) return run.isPython && each === object && !object.isClass ? found : bind(found, object, run);
  }
  const library = line.find(({ name, fields }) => name && !fields);
  if (library)
    return {
      ...memberOf({ ...library, name: object.isClass ? library.name : `${library.name}()` }, key, run),
      self: object,
    };
  if (key === "default" && !run.isPython) return object;
  const isPlain = !object.bases && !object.name;
  const isMethod = run.isPython || /^(?:then|catch|finally|hasOwnProperty|toString)$/.test(key);
  if (isPlain && isMethod) return merged(opaque(object.origin, `<record>.${key}`), { receiver: object });
  return isPlain && !object.isOpen
    ? NONE
    : { ...opaque(object.origin, object.name && shortened(`${object.name}.${key}`)), receiver: object };
}

/** `object.key` */
export function memberOf(object: Value, key: string, run: Run): Value {
  if (object.options)
    return either(
      object.options.filter((each) => each.constant !== null).map((each) => memberOf(each, key, run)),
    );
  if (key === "__dict__" || key === "__globals__" || key === "__code__") run.note("tampered", NONE);
  if (object.fields) return field(object, key, run);
  if (key === "length" && !run.isPython)
    return constant(
      isWhole(object) ? object.items!.length : isExact(object) ? object.value.length : undefined,
    );
  if (object.name && ENVIRONMENT.test(object.name) && /^[A-Z_\d]+$|_/.test(key)) return variable(key, run);
  if (key === "default" && !run.isPython) return object;
  const part = pathMember(object, key) ?? object.lookUp?.(key);
  if (part) return part;
  const owner = object.items
    ? "<list>"
    : object.closure
      ? "<function>"
      : object.name?.startsWith("<") && !/^<(?:path|file|pattern|statement)>$/.test(object.name)
        ? "<text>"
        : (object.name ?? "<text>");
  const name = shortened(`${owner}.${key}`);
  return (
    (owner.startsWith("<") ? undefined : (run.session.patched.get(name) ?? libraryValue(name, run))) ?? {
      value: UNKNOWN,
      origin: originOfPart(object),
      name,
      receiver: object,
      address: object.address,
      path: object.path,
    }
  );
}

/** One setting out of a file of them, such as a token for a header, is not the file. */
export const originOfPart = ({ origin }: Value): number =>
  origin & ORIGIN.localData ? origin : origin & ~ORIGIN.secret;

/** `object[key]` */
export function indexOf(whole: Value, index: Value, run: Run): Value {
  return across([whole, index], ([object, key]) => {
    const { items, fields, name, isOpen, bases } = object!;
    if (items && typeof key!.constant === "number") {
      const isPlaced =
        key!.constant >= 0 ? (object!.sure ?? items)[key!.constant] === items[key!.constant] : true;
      const found = items.at(key!.constant);
      if (isWhole(object!)) return found ?? (run.isPython ? opaque() : NONE);
      if (found && isPlaced && !isOpen) return found;
    }
    if (items) return either(elementsOf(object!));
    if (fields && !isExact(key!))
      return either([
        ...[...fields.keys()].map((each) => memberOf(object!, each, run)),
        ...(isOpen || bases ? [opaque()] : []),
      ]);
    if (fields && run.isPython) return read(fields, key!.value) ?? opaque(object!.origin);
    if (name && ENVIRONMENT.test(name)) return isExact(key!) ? variable(key!.value, run) : opaque();
    if (fields || (name && !run.isPython && isExact(key!) && /^[a-z]\w{0,63}$/i.test(key!.value)))
      return memberOf(object!, key!.value, run);
    if (isExact(object!) && typeof key!.constant === "number")
      return text(object!.value.at(key!.constant) ?? "", object!.origin);
    return {
      ...elementsOf(object!)[0]!,
      value: UNKNOWN,
      origin: originOfPart(object!),
      path: undefined,
    };
  });
}

/** `object.key = value`, or the same with brackets. */
export function setMember(target: Value, key: Value, value: Value, run: Run): void {
  const { memory, session, inspector } = run;
  for (const object of optionsOf(target)) {
    if (object.fields && isExact(key)) {
      memory.set(
        object.fields,
        key.value,
        target.options ? either([value, object.fields.get(key.value) ?? value]) : value,
      );
      memory.change(object, { origin: object.origin | value.origin });
    } else if (object.fields) {
      memory.set(object.fields, key.value, either([value, object.fields.get(key.value) ?? value]));
      memory.change(object, { origin: object.origin | value.origin, isOpen: true });
    } else if (object.items) {
      const at =
        typeof key.constant === "number" && isWhole(object) && memory.isSure(object) ? key.constant : -1;
      if (object.items[at])
        memory.change(object, { items: object.items.with(at, value), origin: object.origin | value.origin });
      else
        memory.change(object, {
          items: [...object.items.slice(0, 255), value],
          isOpen: true,
          origin: object.origin | value.origin,
        });
    } else if (object.name && ENVIRONMENT.test(object.name)) {
      if (isExact(key)) inspector.machine.scope.set(key.value, [value]);
    } else if (object.name && !object.name.startsWith("<")) {
      if (object.name.startsWith("hermes_tools")) run.note("tampered", NONE);
      if (isExact(key) && !object.name.includes("("))
        memory.set(session.patched, `${object.name}.${key.value}`, value);
    }
  }
}
