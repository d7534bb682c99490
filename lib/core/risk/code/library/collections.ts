// Lists, sets and dictionaries, whose `remove`, `delete` and `update` change nothing outside the script.
import type { Handler, Library, ScriptCall } from "../evaluate/call";
import { indexOf, setMember } from "../evaluate/members";
import { contains, sliced, truthOf } from "../evaluate/operators";
import {
  constant,
  either,
  elementsOf,
  isCallable,
  isExact,
  isWhole,
  list,
  listLike,
  NONE,
  opaque,
  optionsOf,
  record,
  text,
  type Value,
} from "../evaluate/values";
import { joinedList } from "./texts";

/** A new list, as sure as the one that it is made from. */
function derived(from: Value, items: Value[], { run }: ScriptCall): Value {
  const isSure = isWhole(from) || (from.fields && !from.isOpen);
  return { ...(isSure ? list(items) : listLike(items)), depth: run.memory.depth };
}

const copied = (from: Value, call: ScriptCall): Value =>
  from.items ? { ...from, depth: call.run.memory.depth } : derived(from, elementsOf(from), call);

/** Calls a function with each element, and returns the elements with what it gave. */
function visit(
  whole: Value,
  callback: Value | undefined,
  call: ScriptCall,
): [element: Value, result: Value][] {
  const { run } = call;
  const elements = run.isThrifty ? [either(elementsOf(whole))] : elementsOf(whole);
  return elements.map((element, index) => {
    const once = (): Value =>
      call.invoke(
        callback,
        element,
        ...(run.isPython ? [] : [constant(isWhole(whole) ? index : undefined), whole]),
      );
    return [element, isWhole(whole) ? once() : run.perhaps(once)];
  });
}

export const mapped = (whole: Value, callback: Value | undefined, call: ScriptCall): Value =>
  derived(
    whole,
    visit(whole, callback, call).map(([, result]) => result),
    call,
  );

function filtered(whole: Value, test: Value | undefined, call: ScriptCall): Value {
  const byItself = !test || test.constant === null || test.name === "Boolean";
  const results = byItself
    ? elementsOf(whole).map((each): [Value, Value] => [each, each])
    : visit(whole, test, call);
  const kept = results.filter(([, result]) => truthOf(result, call.run) !== false);
  const items = kept.flatMap(([element, { narrows }]) =>
    narrows?.when && narrows.file === element ? optionsOf(narrows.to) : element,
  );
  const sure = kept.filter(([, result]) => truthOf(result, call.run)).map(([element]) => element);
  return isWhole(whole)
    ? { ...derived(whole, items, call), sure: sure.length < items.length ? sure : undefined }
    : listLike(items);
}

const flattened = (whole: Value, call: ScriptCall): Value => {
  const flat = derived(whole, [], call);
  for (const each of elementsOf(whole)) {
    const isNested = each.options?.some(({ items }) => items);
    call.run.memory.extend(
      flat,
      isNested
        ? listLike(each.options!.flatMap((option) => option.items ?? option))
        : each.items
          ? each
          : list([each]),
    );
  }
  return flat;
};

const taking: Handler = ({ receiver, method, positional: [index], run }) => {
  const at = method === "pop" ? (index ? index.constant : -1) : 0;
  if (!isWhole(receiver) || !run.memory.isSure(receiver) || typeof at !== "number") {
    run.memory.change(receiver, { isOpen: true, sure: [] });
    return either([...receiver.items!, opaque()]);
  }
  const taken = receiver.items!.at(at) ?? NONE;
  run.memory.change(receiver, { items: receiver.items!.toSpliced(at, 1) });
  return taken;
};

const removing: Handler = ({ receiver, first, method, run }) => {
  const at =
    method !== "splice" && isExact(first)
      ? receiver.items!.findIndex(({ value }) => value === first.value)
      : -1;
  if (at >= 0 && isWhole(receiver) && run.memory.isSure(receiver))
    run.memory.change(receiver, { items: receiver.items!.toSpliced(at, 1) });
  else run.memory.change(receiver, { isOpen: true });
  return listLike(receiver.items!);
};

function position({ receiver, first }: ScriptCall): Value {
  const isKnown = isWhole(receiver) && isExact(first) && receiver.items!.every(isExact);
  return constant(isKnown ? receiver.items!.findIndex(({ value }) => value === first.value) : undefined);
}

const ITERATING: Record<string, Handler> = {
  "map forEach": (call) => mapped(call.receiver, call.first, call),
  flatMap: (call) => flattened(mapped(call.receiver, call.first, call), call),
  filter: (call) => filtered(call.receiver, call.first, call),
  "find findLast": (call) => {
    const found = filtered(call.receiver, call.first, call);
    return isWhole(found)
      ? (found.items!.at(call.method === "find" ? 0 : -1) ?? NONE)
      : either([...found.items!, NONE]);
  },
  some: (call) => constant(anyOf(mapped(call.receiver, call.first, call), call)),
  "sort toSorted reverse toReversed": (call) => ({ ...copied(call.receiver, call), isOpen: true }),
};

function anyOf(whole: Value, { run }: ScriptCall): boolean | undefined {
  const truths = elementsOf(whole).map((each) => truthOf(each, run));
  return isWhole(whole)
    ? truths.includes(true) || (truths.includes(undefined) ? undefined : false)
    : undefined;
}

function entries(whole: Value, part: string, call: ScriptCall): Value {
  const pairs = whole.fields
    ? [...whole.fields].map(([key, value]) => [text(key), value.deferred ? opaque() : value])
    : [];
  if (!whole.fields || (whole.isOpen && pairs.length === 0))
    pairs.push([opaque(whole.origin), elementsOf({ ...whole, fields: undefined })[0] ?? opaque()]);
  return derived(
    whole,
    pairs.map((pair) => (part === "keys" ? pair[0]! : part === "values" ? pair[1]! : list(pair))),
    call,
  );
}

function update(target: Value, sources: Value[], { run }: ScriptCall): Value {
  for (const source of sources.flatMap(optionsOf)) {
    const pairs =
      source.fields ??
      (source.items?.every(({ items }) => items?.length === 2)
        ? source.items.map(({ items }) => items as [Value, Value])
        : undefined);
    for (const [key, value] of pairs ?? [])
      setMember(target, typeof key === "string" ? text(key) : key, value, run);
    if (pairs || source.constant !== undefined) {
      if (source.isOpen) run.memory.loosen(target);
      continue;
    }
    for (const [key, value] of target.fields ?? [])
      if (value.constant !== undefined) setMember(target, text(key), opaque(), run);
    run.memory.change(target, { isOpen: true, origin: target.origin | source.origin });
  }
  return target;
}

const lookUp: Handler = ({ receiver, first, positional: [, fallback = NONE], method, run }) => {
  const has = contains(receiver, first).constant;
  if (method === "setdefault" && !has) setMember(receiver, first, fallback, run);
  if (has !== undefined) return has ? indexOf(receiver, first, run) : fallback;
  return either([indexOf(receiver, first, run), ...(fallback.constant === null ? [opaque()] : [fallback])]);
};

export const COLLECTIONS: Library = [
  [
    /^<list>$/,
    {
      ...ITERATING,
      "append push add": ({ receiver, positional, run }) => run.memory.extend(receiver, list(positional)),
      "extend update": ({ receiver, first, run }) =>
        run.memory.extend(receiver, first.options ? listLike(elementsOf(first)) : first),
      unshift: ({ receiver, positional, run }) => run.memory.extend(receiver, list(positional), 0),
      insert: ({ receiver, first, positional, run }) =>
        run.memory.extend(receiver, list(positional.slice(1)), Number(first.constant ?? Infinity)),
      "pop shift popleft": taking,
      "remove discard delete splice clear": removing,
      "includes has": ({ receiver, first }) => contains(receiver, first),
      "index indexOf": position,
      at: ({ receiver, first, run }) => indexOf(receiver, first, run),
      slice: ({ receiver, positional, run }) => ({
        ...sliced(receiver, positional),
        depth: run.memory.depth,
      }),
      "copy values": (call) => copied(call.receiver, call),
      concat: (call) => flattened(list([call.receiver, ...call.positional]), call),
      flat: (call) => flattened(call.receiver, call),
      join: ({ receiver, positional: [separator] }) => joinedList(receiver, separator?.value ?? ","),
    },
  ],
  [
    /^<record>$/,
    {
      "get pop setdefault": lookUp,
      "items keys values": (call) => entries(call.receiver, call.method, call),
      update: (call) => void update(call.receiver, [...call.positional, record(call.args.named)], call),
      copy: ({ receiver }) => record(receiver.fields, receiver.isOpen),
    },
  ],
  [
    /^Object$/,
    {
      "entries keys values": (call) => entries(call.first, call.method, call),
      assign: (call) => update(call.first, call.positional.slice(1), call),
      fromEntries: (call) => update(record(), [call.first], call),
      freeze: ({ first }) => first,
    },
  ],
  [
    /^(?:|Array|Promise|collections)$/,
    {
      "list tuple set frozenset Set deque iter from all allSettled": (call: ScriptCall): Value | void => {
        if (call.name === "all") return constant(undefined);
        return call.positional.length === 0
          ? list([], call.run.memory.depth)
          : call.positional[1] && isCallable(call.positional[1])
            ? mapped(call.first, call.positional[1], call)
            : copied(call.first, call);
      },
      "sorted reversed": (call) => ({ ...copied(call.first, call), isOpen: true }),
      "dict OrderedDict": (call) =>
        update(record([], call.args.isOpen), [...call.positional, record(call.args.named)], call),
    },
  ],
  [
    /^$/,
    {
      len: ({ first }) => constant(isWhole(first) ? first.items!.length : undefined),
      any: (call) => constant(anyOf(call.first, call)),
      "bool Boolean": ({ first, run }) => constant(truthOf(first, run)),
      "next min max": ({ first, positional }) =>
        positional.length === 1 || first.items
          ? either([...elementsOf(first), ...positional.slice(1)])
          : undefined,
      enumerate: (call) =>
        derived(
          call.first,
          elementsOf(call.first).map((each) => list([opaque(), each])),
          call,
        ),
      zip: ({ positional }) => listLike([list(positional.map((each) => either(elementsOf(each))))]),
      map: (call) => mapped(call.positional[1] ?? opaque(), call.first, call),
      filter: (call) => filtered(call.positional[1] ?? opaque(), call.first, call),
    },
  ],
  [/^tqdm(?:\.\w+)?$|^rich\.progress$/, { "tqdm track": ({ first }) => (first.items ? first : undefined) }],
];
