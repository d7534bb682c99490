import { addressOf } from "@/lib/core/connectors/request";
import { CONNECTOR_LIMITS, type Json, type Reply, type WebConnector } from "@/lib/core/connectors/types";
import { exactJson } from "@/lib/core/json/numbers";
import { jsonOrText } from "@/lib/core/json/parse";
import { ConnectorFault, describeFault, statusFault, tooLarge, within } from "./faults";

/** A fetch that follows no redirect, and whose body breaks off at the size limit. */
export async function boundedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, redirect: "manual", cache: "no-store" });
  if (response.status >= 300 && response.status < 400) {
    await response.body?.cancel();
    throw statusFault(response.status);
  }
  let bytes = 0;
  const counted = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, stream) {
      bytes += chunk.length;
      if (bytes > CONNECTOR_LIMITS.replyBytes) stream.error(tooLarge());
      else stream.enqueue(chunk);
    },
  });
  return new Response(response.body?.pipeThrough(counted), response);
}

/** A GET or DELETE carries its arguments in the query, and any other method as a JSON body. */
export async function callHttp(
  connector: WebConnector,
  { method, path, args }: { method: string; path: string; args: Json },
  seconds: number,
): Promise<Reply> {
  try {
    const hasBody = method !== "GET" && method !== "DELETE";
    const url = addressOf(connector.url, path, hasBody ? {} : args);
    if (!url) throw new ConnectorFault("was not called, because the path leaves its address", "unsent");
    const headers = new Headers({
      accept: "application/json",
      ...(hasBody && { "content-type": "application/json" }),
    });
    for (const [name, value] of Object.entries(connector.headers)) headers.set(name, value);
    const body = hasBody ? exactJson(args) : undefined;

    return await within(seconds, async (signal): Promise<Reply> => {
      const response = await boundedFetch(url, { method, headers, body, signal });
      const text = await response.text();
      if (response.ok) return { status: "ok", value: jsonOrText(text) };
      const isPage = text.trimStart().startsWith("<");
      const fault = describeFault(connector, statusFault(response.status, isPage ? "" : text));
      return response.status === 404 ? { ...fault, status: "refused", missing: true } : fault;
    });
  } catch (error) {
    return describeFault(connector, error);
  }
}
