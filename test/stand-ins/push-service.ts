import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { Notice } from "@/lib/features/channels/push/notice";

interface Browser {
  pair: ReturnType<typeof createECDH>;
  auth: Buffer;
  serverKey: string;
}

/** RFC 8292: an ES256 token for this service, by the key that the browser subscribed with. */
function isAuthorised(header: string, origin: string, serverKey: string) {
  const [, head, body, signature, key] =
    /^vapid t=([\w-]+)\.([\w-]+)\.([\w-]+), ?k=([\w-]+)$/.exec(header) ?? [];
  if (key !== serverKey) return false;
  const point = Buffer.from(key, "base64url");
  const [x, y] = [1, 33].map((start) => point.subarray(start, start + 32).toString("base64url"));
  const publicKey = createPublicKey({ format: "jwk", key: { kty: "EC", crv: "P-256", x, y } });
  const [{ alg }, { aud, exp, sub }] = [head, body].map((part) =>
    JSON.parse(Buffer.from(part, "base64url").toString()),
  );
  const left = exp - Date.now() / 1000;
  return (
    verify(
      "sha256",
      Buffer.from(`${head}.${body}`),
      { key: publicKey, dsaEncoding: "ieee-p1363" },
      Buffer.from(signature, "base64url"),
    ) &&
    alg === "ES256" &&
    aud === origin &&
    left > 0 &&
    left <= 86_400 &&
    /^(https:\/\/|mailto:)\S+$/.test(sub)
  );
}

/** RFC 8291, written apart from the library that encrypts. */
function decrypt(body: Buffer, { pair, auth }: Browser) {
  const [salt, sender, record] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)];
  if (body[20] !== 65 || record.length > body.readUInt32BE(16)) throw new Error("Not a single record.");
  const info = Buffer.concat([Buffer.from("WebPush: info\0"), pair.getPublicKey(), sender]);
  const secret = Buffer.from(hkdfSync("sha256", pair.computeSecret(sender), auth, info, 32));
  const derive = (use: string, bytes: number) =>
    Buffer.from(hkdfSync("sha256", secret, salt, `Content-Encoding: ${use}\0`, bytes));
  const cipher = createDecipheriv("aes-128-gcm", derive("aes128gcm", 16), derive("nonce", 12));
  cipher.setAuthTag(record.subarray(-16));
  const padded = Buffer.concat([cipher.update(record.subarray(0, -16)), cipher.final()]);
  return padded.subarray(0, padded.lastIndexOf(2)).toString();
}

/** RFC 8030. */
function hasGoodHeaders({ ttl = "", urgency = "normal", topic = "a", ...rest }: IncomingHttpHeaders) {
  return (
    /^\d+$/.test(`${ttl}`) &&
    /^(very-low|low|normal|high)$/.test(`${urgency}`) &&
    /^[\w-]{1,32}$/.test(`${topic}`) &&
    rest["content-encoding"] === "aes128gcm"
  );
}

/** A push service on loopback, and the browsers behind it. */
export async function startPushService() {
  const browsers = new Map<string, Browser>();
  const server = createServer(async (request, response) => {
    const { headers, url, method } = request;
    const [body, browser] = [await buffer(request), browsers.get(url!)];
    const answer = (status: number, more = {}) => void response.writeHead(status, more).end();
    service.requests++;
    if (service.fault) return answer(service.fault.status, service.fault.headers);
    if (!browser || method !== "POST") return answer(404);
    if (!isAuthorised(headers.authorization ?? "", service.origin, browser.serverKey)) return answer(403);
    if (!hasGoodHeaders(headers)) return answer(400);
    if (body.length > 4096) return answer(413);
    service.received.push({ notice: JSON.parse(decrypt(body, browser)), headers });
    answer(201);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const service = {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received: [] as { notice: Notice; headers: IncomingHttpHeaders }[],
    requests: 0,
    /** While set, the answer to everything. */
    fault: undefined as { status: number; headers?: Record<string, string> } | undefined,
    subscribe(serverKey: string) {
      const [path, pair, auth] = [
        `/push/${randomBytes(16).toString("hex")}`,
        createECDH("prime256v1"),
        randomBytes(16),
      ];
      browsers.set(path, { pair, auth, serverKey });
      const keys = { p256dh: pair.generateKeys("base64url"), auth: auth.toString("base64url") };
      return { endpoint: `${service.origin}${path}`, keys };
    },
    stop: () => void server.close().closeAllConnections(),
  };
  return service;
}

export type PushService = Awaited<ReturnType<typeof startPushService>>;
