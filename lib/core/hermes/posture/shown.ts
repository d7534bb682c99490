import { plainLine } from "../../text/inert";

/** Text from a config or a host, fit to stand inside a sentence. */
export function shown(text: string): string {
  return plainLine(text, 160);
}
