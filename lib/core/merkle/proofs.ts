import { isHash, nodeHash, type Hash } from "./hash";
import type { LeafRange } from "./tree";

export interface TreeHead {
  size: number;
  root: Hash;
}

/** Walks from the root towards a leaf until `stop`. Returns the node reached, and the siblings passed, lowest first. */
function descend(
  size: number,
  leaf: number,
  stop: (node: LeafRange) => boolean,
): { node: LeafRange; siblings: LeafRange[] } {
  const siblings: LeafRange[] = [];
  let node: LeafRange = [0, size];
  while (!stop(node)) {
    const [start, end]: LeafRange = node;
    let half = 1;
    while (half * 2 < end - start) half *= 2;
    const left: LeafRange = [start, start + half];
    const right: LeafRange = [start + half, end];
    node = leaf < start + half ? left : right;
    siblings.unshift(node === left ? right : left);
  }
  return { node, siblings };
}

function isLeafOf(index: number, size: number): boolean {
  return Number.isSafeInteger(index) && Number.isSafeInteger(size) && index >= 0 && index < size;
}

/** The nodes whose hashes prove that a leaf is in a tree. Needs 0 <= index < size. */
export function inclusionPath(index: number, size: number): LeafRange[] {
  return descend(size, index, ([start, end]) => end - start === 1).siblings;
}

/** The nodes whose hashes prove that a tree begins with an earlier one. Needs 0 < earlier <= size. */
export function consistencyPath(earlier: number, size: number): LeafRange[] {
  const { node, siblings } = descend(size, earlier - 1, ([, end]) => end === earlier);
  // A node that starts at 0 is the earlier tree itself, whose root the verifier has.
  return node[0] === 0 ? siblings : [node, ...siblings];
}

export function provesInclusion(proof: readonly Hash[], index: number, leaf: Hash, head: TreeHead): boolean {
  if (!isLeafOf(index, head.size) || ![leaf, ...proof].every(isHash)) return false;
  const path = inclusionPath(index, head.size);
  if (path.length !== proof.length) return false;
  const root = path.reduce(
    (below, [start], step) => (start > index ? nodeHash(below, proof[step]!) : nodeHash(proof[step]!, below)),
    leaf,
  );
  return root === head.root;
}

/** The empty tree begins every tree, so a proof from it shows nothing and is refused. */
export function provesConsistency(proof: readonly Hash[], earlier: TreeHead, later: TreeHead): boolean {
  if (!isLeafOf(earlier.size - 1, later.size)) return false;
  if (earlier.size === later.size) return proof.length === 0 && earlier.root === later.root;
  const path = consistencyPath(earlier.size, later.size);
  if (path.length !== proof.length || ![earlier.root, ...proof].every(isHash)) return false;
  let [before, after] = [earlier.root, earlier.root];
  for (const [step, [start, end]] of path.entries()) {
    const hash = proof[step]!;
    if (end === earlier.size) [before, after] = [hash, hash];
    else if (start >= earlier.size) after = nodeHash(after, hash);
    else [before, after] = [nodeHash(hash, before), nodeHash(hash, after)];
  }
  return before === earlier.root && after === later.root;
}
