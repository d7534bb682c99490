import { oneLine } from "@/lib/core/text/escape";
import { maskText } from "@/lib/core/text/mask";

export function logFault(doing: string, error: unknown): void {
  const cause = error instanceof Error ? error.message : String(error);
  console.error(`${new Date().toISOString()} ${doing}: ${oneLine(maskText(cause), 600)}`);
}
