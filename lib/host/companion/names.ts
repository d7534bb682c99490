// The names that adapters know too. The hook's bundle loads this, so it imports nothing.
/** In the companion's folder. */
export const SOCKET = "socket";
export const START_SCRIPT = "start";

/** Beside an adapter's settings: the way to its companion. */
export const ADAPTER_LINK = "companion.json";
/** Beside the hook's settings: what it need not ask again yet. */
export const HOOK_MEMORY = "announced.json";

export interface AdapterLink {
  folder: string;
  /** The agent's key in the registry. */
  agent: string;
}
