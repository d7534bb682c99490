// Does a piece of work only once Countersign has released it. Copy this file; it needs no package.

/**
 * @param {string} url The console's address.
 * @param {string} token An agent's token.
 */
export function gate(url, token) {
  /**
   * Throws on anything but success, so that no error can be taken for a yes.
   * @param {string} path
   * @param {object} [body]
   * @returns {Promise<{ id: string, state: string, reason: string | null }>}
   */
  async function call(path, body) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method: body ? "POST" : "GET",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify(body),
      redirect: "error",
      signal: AbortSignal.timeout(60_000),
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.detail);
    return answer;
  }

  /**
   * @template T
   * @param {{ tool: string, args: object, cwd?: string }} subject What an approver is shown.
   * @param {() => T | Promise<T>} work Does exactly that.
   * @returns {Promise<T>}
   */
  return async function gated(subject, work) {
    let action = await call("/actions", subject);
    const path = `/actions/${action.id}`;
    while (action.state === "held") action = await call(`${path}?wait=25`);
    if (action.state === "approved") action = await call(`${path}/claim`, subject);
    if (action.state !== "released") throw new Error(`Not run: ${action.state}. ${action.reason ?? ""}`);

    let status = "error";
    try {
      const result = await work();
      status = "ok";
      return result;
    } finally {
      await call(`${path}/outcome`, { status }).catch((error) =>
        console.error(`It ran, but Countersign was not told: ${error.message}`),
      );
    }
  };
}
