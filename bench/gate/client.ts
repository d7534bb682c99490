import { Agent, request } from "node:http";

export interface Call {
  token?: string;
  body?: object;
  key?: string;
  signal?: AbortSignal;
}

const connections = new Agent({ keepAlive: true, maxFreeSockets: 2000 });

/** On `node:http`, because `fetch` would spend as much of the shared processors as the console does. */
export function call<Answer>(url: string, { token, body, key, signal }: Call = {}): Promise<Answer> {
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(body && { "content-type": "application/json" }),
    ...(key && { "idempotency-key": key }),
  };
  return new Promise((resolve, reject) => {
    request(url, { method: body ? "POST" : "GET", agent: connections, headers, signal }, (response) => {
      let text = "";
      response.setEncoding("utf8").on("error", reject);
      response.on("data", (part: string) => (text += part));
      response.on("end", () => {
        if (response.statusCode! < 300) resolve(JSON.parse(text) as Answer);
        else reject(new Error(`${url} answered ${response.statusCode}: ${text}`));
      });
    })
      .on("error", reject)
      .end(body && JSON.stringify(body));
  });
}

export function closeConnections(): void {
  connections.destroy();
}
