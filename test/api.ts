/** One caller of the HTTP API. A string or bytes are sent as they are, and anything else as JSON. */
export function apiClient(url: string, token?: string) {
  async function call(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body:
        typeof body === "string" || body instanceof Uint8Array ? (body as BodyInit) : JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  const get = (path: string) => call("GET", path);
  const post = (path: string, body?: unknown, key?: string) =>
    call("POST", path, body, key ? { "idempotency-key": key } : {});
  const nonce = async (id: string) =>
    (await get("/approvals")).body.items.find((item: { id: string }) => item.id === id)?.nonce;
  return {
    call,
    get,
    post,
    nonce,
    propose: async (proposal: object) => (await post("/actions", proposal)).body,
    state: async (id: string) => (await get(`/actions/${id}`)).body.state,
    decide: async (id: string, decision: string, reason?: string) =>
      post(`/approvals/${id}`, { decision, reason, nonce: await nonce(id) }),
  };
}

export type ApiClient = ReturnType<typeof apiClient>;
