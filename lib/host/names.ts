import { createHash } from "node:crypto";
import { hostname, networkInterfaces } from "node:os";
import { readIfPresent } from "./files";

/** Names for this machine, and for the agent in a folder of it, that no other machine will choose. */
export function namesFor(kind: string, folder: string): { host: string; agent: string } {
  const addresses = Object.values(networkInterfaces()).flatMap((each) => each?.[0]?.mac ?? []);
  const identity = readIfPresent("/etc/machine-id")?.toString().trim() || addresses.sort().join();
  const mark = (...parts: string[]): string =>
    createHash("sha256")
      .update([identity, hostname(), ...parts].join("\n"))
      .digest("hex")
      .slice(0, 6);
  const word = (text: string): string => text.replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 40);
  const machine = word(hostname().split(".")[0] ?? "");
  return { host: `${machine}-${mark()}`, agent: `${word(kind)}-${machine}-${mark(folder)}` };
}
