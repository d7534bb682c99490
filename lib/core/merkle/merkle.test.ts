import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { checkpointOver, SAMPLE_KEY, sampleEntries } from "@/test/audit";
import { parseCheckpoint, signCheckpoint, signerOf } from "./checkpoint";
import { EMPTY_ROOT, leafHash } from "./hash";
import { parseVerifierKey, signingKey } from "./note-keys";
import { consistencyPath, inclusionPath, provesConsistency, provesInclusion } from "./proofs";
import { formatTlogProof, parseTlogProof } from "./tlog-proof";
import { GrowingTree, joinSubtrees, subtreesOf, type LeafRange } from "./tree";

const VECTORS = join(import.meta.dirname, "../../../../shared/vectors");

describe.skipIf(!existsSync(VECTORS))("the public vectors (skipped without ../shared/vectors)", () => {
  const read = (name: string) => readFileSync(join(VECTORS, name), "utf8");
  const cases = (name: string) =>
    read(name)
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));

  it("accepts the valid inclusion proofs and rejects the others", () => {
    const all = cases("inclusion.jsonl");
    expect(all.length).toBeGreaterThan(90);
    for (const { proof, leafIdx, leafHash, treeSize, root, wantErr, desc } of all)
      expect(provesInclusion(proof ?? [], leafIdx, leafHash, { size: treeSize, root }), desc).toBe(!wantErr);
  });

  it("accepts the valid consistency proofs and rejects the others", () => {
    const all = cases("consistency.jsonl");
    expect(all.length).toBeGreaterThan(90);
    for (const { proof, size1, size2, root1, root2, wantErr, desc } of all) {
      const holds = provesConsistency(
        proof ?? [],
        { size: size1, root: root1 },
        { size: size2, root: root2 },
      );
      expect(holds, desc).toBe(!wantErr);
    }
  });

  it("opens another log's checkpoints, and none with a changed size", () => {
    const { verifierKey, checkpoints } = JSON.parse(read("checkpoints.json"));
    const key = parseVerifierKey(verifierKey);
    expect(key.text).toBe(verifierKey);
    expect(checkpoints).toHaveLength(16);
    for (const note of checkpoints) {
      expect(signerOf(parseCheckpoint(note)!, [SAMPLE_KEY, key])).toBe(key);
      expect(signerOf(parseCheckpoint(note.replace(/\n\d+\n/, "\n99\n"))!, [key])).toBeUndefined();
    }
  });
});

/** RFC 6962's definition, as written. */
function definedRoot(entries: string[]): Buffer {
  const sha256 = createHash("sha256");
  if (entries.length === 0) return sha256.digest();
  if (entries.length === 1) return sha256.update(Buffer.of(0)).update(entries[0]!).digest();
  const split = 2 ** Math.floor(Math.log2(entries.length - 1));
  const halves = [definedRoot(entries.slice(0, split)), definedRoot(entries.slice(split))];
  return sha256.update(Buffer.concat([Buffer.of(1), ...halves])).digest();
}

describe("a growing tree", () => {
  const entries = sampleEntries(40);
  const tree = new GrowingTree();
  const heads = [{ size: 0, root: EMPTY_ROOT }];
  const stored = entries.map((entry) => {
    const completed = tree.append(leafHash(entry));
    heads.push({ size: tree.size, root: tree.root() });
    return completed;
  });
  const proofOf = (path: LeafRange[]) =>
    path.map((node) => joinSubtrees(subtreesOf(node).map(({ last, level }) => stored[last]![level]!)));

  it("has the defined root at every size", () => {
    for (const { size, root } of heads)
      expect(root).toBe(definedRoot(entries.slice(0, size)).toString("base64"));
  });

  it("proves every leaf and every earlier size from the stored hashes, and nothing else", () => {
    for (const head of heads) {
      for (let index = 0; index < head.size; index++) {
        const inclusion = proofOf(inclusionPath(index, head.size));
        expect(provesInclusion(inclusion, index, leafHash(entries[index]!), head)).toBe(true);
        expect(provesInclusion(inclusion, index, leafHash("another"), head)).toBe(false);
        const consistency = proofOf(consistencyPath(index + 1, head.size));
        expect(provesConsistency(consistency, heads[index + 1]!, head)).toBe(true);
        expect(provesConsistency(consistency, { size: index + 1, root: EMPTY_ROOT }, head)).toBe(false);
      }
    }
  });

  it("needs a logarithmic number of stored hashes, also beyond 32 bits", () => {
    const size = 2 ** 40 - 1;
    for (const path of [inclusionPath(12_345, size), consistencyPath(2 ** 33 + 5, size)])
      expect(path.flatMap(subtreesOf).length).toBeLessThanOrEqual(2 * 40);
  });
});

describe("checkpoints", () => {
  const note = checkpointOver(sampleEntries(3));

  it("passes over other signers", () => {
    const witness = signingKey("witness.example", Buffer.alloc(32, 2));
    const [body, signature] = note.split("\n\n");
    const other = signCheckpoint(parseCheckpoint(note)!, witness).split("\n\n")[1];
    expect(signerOf(parseCheckpoint(`${body}\n\n${other}${signature}`)!, [SAMPLE_KEY])).toBe(SAMPLE_KEY);
  });

  it.each([
    ["no signature", note.slice(0, note.indexOf("—"))],
    ["no last newline", note.trimEnd()],
    ["a leading zero", note.replace("\n3\n", "\n03\n")],
    ["a short root", note.replace(/.{4}=\n\n/, "=\n\n")],
    ["a hyphen for the dash", note.replace("—", "-")],
  ])("does not read one with %s", (_name, text) => expect(parseCheckpoint(text)).toBeUndefined());

  it("says what is wrong with a mistyped key", () => {
    expect(() => parseVerifierKey(SAMPLE_KEY.text.slice(0, -1))).toThrow("no Ed25519 verifier key");
    expect(() => parseVerifierKey(`x${SAMPLE_KEY.text}`)).toThrow("does not match its own id");
  });

  it("writes and reads a tlog-proof, with or without hashes and extra data", () => {
    for (const hashes of [[], [EMPTY_ROOT, EMPTY_ROOT]]) {
      const proof = { index: 0, hashes, checkpoint: note };
      expect(parseTlogProof(formatTlogProof(proof))).toEqual(proof);
      expect(parseTlogProof(formatTlogProof(proof).replace("\n", "\nextra AA==\n"))).toEqual(proof);
    }
    expect(parseTlogProof(note)).toBeUndefined();
  });
});
