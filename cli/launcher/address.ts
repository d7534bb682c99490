import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { codeOf } from "@/lib/core/errors";
import { Refusal } from "@/lib/core/refusal";
import { causeOf } from "../terminal";

export const DEFAULT_PORT = "7411";
export const DEFAULT_HOST = "127.0.0.1";

const LOOPBACK_OF: Record<string, string> = { "0.0.0.0": "127.0.0.1", "::": "::1" };

export interface Address {
  /** The IP address to listen on. */
  host: string;
  port: number;
  /** Where this machine reaches the console. */
  localUrl: string;
  loopbackOnly: boolean;
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text.trim()) && Number(text) <= 65535) return Number(text);
  throw new Refusal("invalid", `--port must be a number from 0 to 65535, not "${text}".`);
}

export function parsePublicUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && ["http:", "https:"].includes(url.protocol) && url.href === `${url.origin}/`) return url.origin;
  throw new Refusal(
    "invalid",
    "--public-url must be an http or https address with no path, such as https://approvals.example.com.",
  );
}

function whyNot(error: unknown, host: string, port: number): string {
  switch (codeOf(error)) {
    case "EADDRINUSE":
      return `Port ${port} is in use. Stop what listens there, or choose another with --port.`;
    case "EACCES":
      return `This user may not listen on port ${port}. Choose one above 1023 with --port.`;
    default:
      return `Cannot listen on ${host} (${causeOf(error)}). Give --host an address of this machine.`;
  }
}

/** Proves that the address is free by listening on it for a moment. Port 0 picks any free one. */
export async function checkAddress(host: string, port: number): Promise<Address> {
  // Node takes an empty host to mean every address.
  if (host.trim() === "") throw new Refusal("invalid", "--host is empty. Is a variable unset?");
  const probe = createServer((socket) => socket.destroy());
  try {
    await once(probe.listen(port, host.trim().replace(/^\[(.*)\]$/, "$1")), "listening");
  } catch (error) {
    throw new Refusal("unavailable", whyNot(error, host, port));
  }
  const bound = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  const local = LOOPBACK_OF[bound.address] ?? bound.address;
  return {
    host: bound.address,
    port: bound.port,
    localUrl: new URL(`http://${bound.family === "IPv6" ? `[${local}]` : local}:${bound.port}`).origin,
    loopbackOnly: bound.address === "::1" || bound.address.startsWith("127."),
  };
}
