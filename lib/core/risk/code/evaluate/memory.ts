import { either, MOST_ITEMS, opaque, originOf, type Value } from "./values";

type Table = Map<string, Value>;
/** By table and key. */
export type Writes = Map<Table, Map<string, Value>>;

/** Every change to a variable, a field or a list goes through here, so that a branch can be tried and taken back. */
export class Memory {
  /** How many branches are open that may not be taken. */
  depth = 0;
  private readonly journal: [table: Table, key: string, before: Value | undefined][] = [];
  /** Objects as they were before a trial changed them. */
  private originals: Map<Value, Value> | undefined;

  set(table: Table, key: string, value: Value): void {
    if (this.depth > 0 || this.originals) this.journal.push([table, key, table.get(key)]);
    table.set(key, value);
  }

  /** Runs a branch, takes back what it set, and returns that. Its changes to lists stay, as uncertain ones. */
  branch(run: () => void): Writes {
    const mark = this.journal.length;
    this.depth++;
    try {
      run();
    } finally {
      this.depth--;
    }
    return this.rewind(mark);
  }

  /** After branches of which one was taken. Those that `left` count only for what they set. */
  merge(going: Writes[], left: Writes[]): void {
    const merged: Writes = new Map();
    for (const writes of [...going, ...left]) {
      for (const [table, entries] of writes) {
        const done = merged.get(table) ?? new Map<string, Value>();
        merged.set(table, done);
        for (const key of entries.keys()) {
          if (done.has(key)) continue;
          const values = [
            ...going.map((each) => each.get(table)?.get(key) ?? table.get(key)),
            ...left.map((each) => each.get(table)?.get(key)),
          ];
          const given = values.filter((value) => value !== undefined);
          const value = given.find(({ deferred }) => !deferred)
            ? either(given.filter(({ deferred }) => !deferred))
            : given[0]!;
          done.set(key, value);
          this.set(table, key, value);
        }
      }
    }
  }

  /** Runs a script and takes back all that it changed. */
  trial<T>(run: () => T): T {
    const [mark, outer, originals] = [this.journal.length, this.originals, new Map<Value, Value>()];
    this.originals = originals;
    try {
      return run();
    } finally {
      this.rewind(mark);
      for (const [changed, original] of originals) Object.assign(changed, original);
      [this.originals, this.depth] = [outer, 0];
    }
  }

  /** Whether a change to this list, made now, surely happens. */
  isSure(target: Value): boolean {
    return this.depth <= (target.depth ?? 0);
  }

  change(
    target: Value,
    changes: Pick<Partial<Value>, "items" | "sure" | "isOpen" | "origin" | "address">,
  ): void {
    if (this.originals && !this.originals.has(target))
      this.originals.set(target, { sure: undefined, isOpen: false, address: undefined, ...target });
    Object.assign(target, changes);
  }

  /** Adds the elements of the list `more`. */
  extend(target: Value, more: Value, at = Infinity): void {
    const [items, added] = [target.items ?? [], more.items ?? [opaque(more.origin)]];
    const insert = (into: Value[], values: Value[]): Value[] => into.toSpliced(at, 0, ...values);
    if (items.length + added.length > MOST_ITEMS) {
      const kept =
        items.length > MOST_ITEMS
          ? items
          : [...items, ...added.slice(0, MOST_ITEMS - items.length), opaque(more.origin)];
      return this.change(target, { items: kept, isOpen: true, origin: target.origin | more.origin });
    }
    const surely = this.isSure(target) ? (more.sure ?? added) : [];
    this.change(target, {
      items: insert(items, added),
      sure: target.sure || surely !== added ? insert(target.sure ?? items, surely) : undefined,
      isOpen: target.isOpen || more.isOpen || !more.items,
      origin: target.origin | originOf(added),
    });
  }

  /** After something that is not followed had the chance to change it. */
  loosen(target: Value): void {
    if (target.items)
      this.change(target, { isOpen: true, items: target.items.length > 0 ? target.items : [opaque()] });
    else if (target.fields) this.change(target, { isOpen: true });
  }

  private rewind(mark: number): Writes {
    const writes: Writes = new Map();
    while (this.journal.length > mark) {
      const [table, key, before] = this.journal.pop()!;
      const entries = writes.get(table) ?? new Map<string, Value>();
      if (!entries.has(key)) writes.set(table, entries.set(key, table.get(key)!));
      if (before) table.set(key, before);
      else table.delete(key);
    }
    return writes;
  }
}
