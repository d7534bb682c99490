import { defaultDataFolder } from "../data-folder";
import { typedCommand } from "../typed-command";
import { inertLine } from "../terminal";
import type { Address } from "./address";

/** The last words of a service's start, which `service install` waits for in the log. */
export const SERVICE_STARTED = "It runs as a service, and starts again if it stops.";
export const SERVICE_WAITS =
  "The service takes over as soon as that stops, such as by Ctrl-C in its terminal.";

export interface Started {
  address: Address;
  publicUrl: string;
  data: string;
  storage: string;
  notices: string[];
  setupUrl: string | undefined;
  demo: boolean;
  asService: boolean;
  /** Where the person typed the command; Next has since changed directory. */
  cwd: string;
}

function commandFor({ data, cwd }: Started, ...words: string[]): string {
  return typedCommand([...words, ...(data === defaultDataFolder() ? [] : ["--data", data])], cwd);
}

function networkNotices({ address, publicUrl }: Started): string[] {
  if (address.loopbackOnly || publicUrl.startsWith("https:")) return [];
  return [
    `Other machines can reach ${address.host}, port ${address.port}, without encryption. Put an HTTPS proxy in front, and give its address as --public-url.`,
  ];
}

/** What a person needs once the console answers: where it is, where its data is, and what to do next. */
export function announcement(started: Started): string {
  const { address, publicUrl, storage, setupUrl, demo } = started;
  const local = publicUrl === address.localUrl ? "" : ` (on this machine, ${address.localUrl})`;
  const paragraphs = [
    [`Countersign is running at ${publicUrl}${local}`, `Storage: ${storage}`],
    [...started.notices, ...networkNotices(started)],
    setupUrl ? ["Create the first admin with this one-time link:", `  ${setupUrl}`] : [],
    demo
      ? [
          "This is a demo with a simulated agent. Open the address and choose a role; anyone who reaches it can.",
        ]
      : [
          `${setupUrl ? "Then connect" : "Connect"} the agents on this machine:`,
          `  ${commandFor(started, "connect")}`,
        ],
    demo || started.asService
      ? []
      : ["To keep it running across logins and reboots:", `  ${commandFor(started, "service", "install")}`],
    [started.asService ? SERVICE_STARTED : "Stop with Ctrl-C."],
  ];
  const indented = (line: string): string => (line.startsWith("  ") ? "  " : "") + inertLine(line);
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(indented).join("\n"))
    .join("\n\n");
}
