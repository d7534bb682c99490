// Plain JavaScript, because the build uses it before anything is installed.
import { closeSync, existsSync, openSync, readlinkSync } from "node:fs";
import { connect } from "node:net";

// A socket's path has about 100 bytes; this leaves room for the name.
const LONGEST_FOLDER = 80;

/**
 * A name for the folder that is short enough for a Unix socket inside it. It is good until `close`.
 * @param {string} folder
 * @returns {{ path: string, close: () => void }}
 */
export function openSocketFolder(folder) {
  if (Buffer.byteLength(folder) <= LONGEST_FOLDER) return { path: folder, close: () => {} };
  if (!existsSync("/proc/self/fd")) {
    throw new Error(`The path ${folder} is too long for a socket. Choose a shorter one with --data.`);
  }
  const descriptor = openSync(folder, "r");
  return { path: `/proc/${readlinkSync("/proc/self")}/fd/${descriptor}`, close: () => closeSync(descriptor) };
}

/**
 * Whether a process listens on the socket. One that is too busy to answer, or another user's, counts.
 * @param {string} path
 * @returns {Promise<boolean>}
 */
export function isListening(path) {
  return new Promise((resolve) => {
    const socket = connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", (/** @type {NodeJS.ErrnoException} */ error) => {
      resolve(!["ECONNREFUSED", "ENOENT", "ENOTSOCK"].includes(error.code ?? ""));
    });
  });
}
