// The log's proof, worked out from RFC 6962 and the C2SP notes alone. The product's verifier shares its hashing with
// the sealer, so it would agree with a sealer that hashed the wrong thing.
import { createPublicKey, hash, verify } from "node:crypto";

const sha256 = (...parts: Uint8Array[]) => hash("sha256", Buffer.concat(parts), "buffer");

/** Gives the root over the first `size` entries. */
function rootsOf(entries: string[]): (size: number) => string {
  const known = new Map<string, Buffer>();
  function node(from: number, size: number): Buffer {
    if (size === 1) return sha256(Buffer.of(0), Buffer.from(entries[from]!));
    const [name, left] = [`${from}+${size}`, 2 ** (31 - Math.clz32(size - 1))];
    if (!known.has(name))
      known.set(name, sha256(Buffer.of(1), node(from, left), node(from + left, size - left)));
    return known.get(name)!;
  }
  return (size) => (size === 0 ? sha256() : node(0, size)).toString("base64");
}

function isSigned(note: string, key: string): boolean {
  const [, name, encoded = ""] = /^(.+?)\+\w{8}\+(.+)$/.exec(key) ?? [];
  const x = Buffer.from(encoded, "base64").toString("base64url", 1);
  const publicKey = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  const [body, signature = ""] = note.split(`\n— ${name} `);
  return verify(null, Buffer.from(body!), publicKey, Buffer.from(signature, "base64").subarray(4));
}

/** Names the first checkpoint that none of the keys signed, or that is not over these entries. */
export function whyUnproven(entries: string[], notes: string[], keys: string[]): string | undefined {
  const rootAt = rootsOf(entries);
  for (const note of notes) {
    const [, size, root] = note.split("\n");
    if (!keys.some((key) => isSigned(note, key))) return `The checkpoint of ${size} records is not signed.`;
    if (!(Number(size) <= entries.length) || rootAt(Number(size)) !== root)
      return `The checkpoint of ${size} records has a root that RFC 6962 does not give.`;
  }
  return undefined;
}
