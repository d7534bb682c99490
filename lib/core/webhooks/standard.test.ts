import { Webhook } from "standardwebhooks";
import { expect, it } from "vitest";
import { parseWebhookSecrets, signWebhook } from "./standard";

// The published example of the Standard Webhooks libraries.
const keys = parseWebhookSecrets("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "SECRET");
const message = {
  id: "msg_p5jXN8AQM9LWM0D4loKWxJek",
  sentAt: new Date(1614265330_000),
  body: '{"test": 2432232314}',
};
const other = Buffer.alloc(32, 1);

it("signs as the standard's libraries do", () => {
  expect(signWebhook(message, keys)).toEqual({
    "webhook-id": message.id,
    "webhook-timestamp": "1614265330",
    "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
  });
});

it("signs so that a receiver with either key accepts it during a change, and no other body or key", () => {
  const { body } = message;
  const headers = signWebhook({ ...message, sentAt: new Date() }, [other, ...keys]);
  const receive = (key: Buffer, text = body) => new Webhook(key.toString("base64")).verify(text, headers);
  for (const key of [other, ...keys]) expect(receive(key)).toEqual(JSON.parse(body));
  expect(() => receive(other, `${body} `)).toThrow("No matching signature");
  expect(() => receive(Buffer.alloc(32))).toThrow("No matching signature");
});

it.each(["", "whsec_", "whsec_c2hvcnQ=", "a password, and not base64 at all!"])(
  "refuses the secret %j",
  (secret) => {
    expect(() => parseWebhookSecrets(secret, "SECRET")).toThrow("SECRET must be whsec_");
  },
);
