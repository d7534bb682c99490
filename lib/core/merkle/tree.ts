import { EMPTY_ROOT, nodeHash, type Hash } from "./hash";

/** The leaves from `start` up to, and without, `end`. */
export type LeafRange = readonly [start: number, end: number];

/** A full subtree: the 2 ** level leaves that end with the leaf `last`. Its hash never changes. */
export interface Subtree {
  level: number;
  last: number;
}

/** The full subtrees that make up a node of an RFC 6962 tree, largest first. No bit operators: they stop at 2 ** 31. */
export function subtreesOf([start, end]: LeafRange): Subtree[] {
  const subtrees: Subtree[] = [];
  for (let level = 52, next = start; next < end; level--) {
    if (2 ** level > end - next) continue;
    next += 2 ** level;
    subtrees.push({ level, last: next - 1 });
  }
  return subtrees;
}

export function joinSubtrees(hashes: readonly Hash[]): Hash {
  return hashes.length === 0 ? EMPTY_ROOT : hashes.reduceRight((right, left) => nodeHash(left, right));
}

/** A tree that grows, and keeps only the hashes of the full subtrees along its right edge. */
export class GrowingTree {
  #size: number;
  readonly #edge: Hash[];

  constructor(size = 0, edge: readonly Hash[] = []) {
    this.#size = size;
    this.#edge = [...edge];
  }

  get size(): number {
    return this.#size;
  }

  root(): Hash {
    return joinSubtrees(this.#edge);
  }

  /** Returns the hashes of the subtrees that this leaf completes, by level, starting with its own. */
  append(leaf: Hash): Hash[] {
    const completed = [leaf];
    let top = leaf;
    for (let position = this.#size++; position % 2 === 1; position = (position - 1) / 2) {
      top = nodeHash(this.#edge.pop()!, top);
      completed.push(top);
    }
    this.#edge.push(top);
    return completed;
  }
}
