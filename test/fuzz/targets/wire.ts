import assert from "node:assert/strict";
import { api } from "@/app/api/v1/serve";
import { isIP } from "node:net";
import { clientAddress, parseTrustedProxies } from "@/cli/launcher/front-door/client-address";
import { isKnownHost, parseAllowedHosts } from "@/lib/core/http/hosts";
import { isFromAnotherSite } from "@/lib/core/http/origin";
import { canonicalJson } from "@/lib/core/json/canonical";
import { parseJson } from "@/lib/core/json/parse";
import { parseRemote } from "@/lib/core/mirror/remote";
import { offer, wasOffered } from "@/lib/core/channels/buttons";
import { readWebhook } from "@/lib/core/whatsapp/webhook";
import { bytesOf, jsonSamples, mustWork, type Target, textsIn } from "../oracles";

const KEY = Buffer.alloc(32, 7);
const PHONE = { id: "phone", channel: "whatsapp" };
const { id: BUTTON } = offer(KEY, PHONE, {
  verb: "approve",
  actionId: "0198c0de-0000-7000-8000-000000000001",
  proof: "a.b",
});
const WEBHOOK_VALUE = {
  metadata: { phone_number_id: "1" },
  contacts: [{ wa_id: "15550100", user_id: "u" }],
  messages: [{ id: "m", from: "15550100", timestamp: "1700000000", type: "text", text: { body: "Yes" } }],
  statuses: [{ id: "n", status: "failed", errors: [{ code: 131047 }] }],
};
const PUBLIC_URL = "https://console.example";
const isProxy = parseTrustedProxies("10.0.0.0/8");

export const WIRE: Target[] = [
  {
    name: "json",
    samples: [
      '{"tool": "a", "args": {"n": [1, -2.5e3, 12345678901234567890, null], "\\u00e9\\"": {"b": "c\\n"}}}',
    ],
    check(text) {
      const value = parseJson(text);
      // What is read must be JSON to every other reader, and keep its digest when it is sent again.
      JSON.parse(text.replace(/^\ufeff/, ""));
      assert.equal(canonicalJson(mustWork(() => parseJson(canonicalJson(value)))), canonicalJson(value));
      assert(textsIn(value).every((each) => each.isWellFormed() && !each.includes("\0")));
    },
  },
  {
    name: "whatsapp-webhook",
    samples: jsonSamples({ entry: [{ changes: [{ field: "messages", value: WEBHOOK_VALUE }] }] }),
    check(text) {
      for (const { at, from } of readWebhook(bytesOf(text), "1").messages) {
        assert(at.getTime() >= 0 && (from.waId ?? from.userId), "A message has no time or no sender");
      }
    },
  },
  {
    name: "whatsapp-button",
    samples: [BUTTON],
    check: (id) => assert.equal(wasOffered(KEY, PHONE, id), id === BUTTON),
  },
  {
    name: "host-and-origin",
    samples: ["console.example:8443", "[::1]:3000", "127.0.0.1", "other.example", "a.console.example."],
    check(host) {
      const url = URL.parse(`http://${host}`);
      if (url && isKnownHost(host, ["console.example"])) {
        const name = url.hostname.replace(/^\[|[\].]$/g, "");
        assert(name === "console.example" || isIP(name), `${name} counts as ours`);
      }
      const origin = `https://${host}`;
      assert.equal(isFromAnotherSite({ origin, host: "console.example" }, PUBLIC_URL), origin !== PUBLIC_URL);
    },
  },
  {
    name: "forwarded-for",
    samples: ["203.0.113.9:4711, [2001:db8::1]:80, 10.0.0.2", "10.0.0.3"],
    check(header) {
      assert(isIP(clientAddress("10.0.0.1", header, isProxy)));
      assert.equal(clientAddress("10.0.0.1", `${header},198.51.100.7`, isProxy), "198.51.100.7");
      assert.equal(clientAddress("198.51.100.7", header, isProxy), "198.51.100.7");
    },
  },
  { name: "trusted-proxies", samples: ["10.0.0.0/8, ::1 fe80::/10"], check: parseTrustedProxies },
  { name: "allowed-hosts", samples: ["console.internal, *.example.com [::1]"], check: parseAllowedHosts },
  { name: "api-path", samples: ["/api/v1/actions/a1/claim"], check: api.findPath },
  {
    name: "mirror-remote",
    samples: ["https://me:p%40ss@git.example/team/log.git", "git@git.example:team/log.git", "/srv/log.git"],
    check: (text) => parseRemote(text, "main"),
  },
];
