import { type HermesHome, openHome } from "@/lib/host/hermes/home";
import type { ConsoleOptions } from "../console-client";
import { resolveTypedPath } from "../data-folder";

export interface ProfileOptions extends ConsoleOptions {
  home?: string;
}

export function chosenHome({ home }: ProfileOptions): HermesHome {
  return openHome(home === undefined ? undefined : resolveTypedPath(home));
}
