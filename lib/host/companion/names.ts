// The names that adapters know too. The hook's bundle loads this, so it imports nothing.
/** In the companion's folder. */
export const SOCKET = "socket";
/** The one on which adapters hand over their calls. */
export const CALLS_SOCKET = "calls";
export const START_SCRIPT = "start";
export const SESSIONS_FILE = "sessions.json";
export const DOWNLOADS_FILE = "downloads.json";
export const EXPORTS_FILE = "exports.json";
export const LAST_UNDO_FILE = "last-undo";

/** Beside an adapter's settings: the way to its companion. */
export const ADAPTER_LINK = "companion.json";
/** Beside the hook's settings: that the companion has just been slow, or did not start. */
export const HOOK_MEMORY = "trouble.json";

export interface AdapterLink {
  folder: string;
  /** The agent's key in the registry. */
  agent: string;
}

/** The companion's folder, in the OS user's home. */
export const USUAL_FOLDER = ".countersign-companion";
