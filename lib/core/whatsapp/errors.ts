export const WINDOW_CLOSED = 131047;

export interface Failure {
  status: "retry" | "failed";
  cause: string;
  code?: number;
  afterSeconds?: number;
}

const KNOWN: [codes: number[], status: Failure["status"], cause: string, afterSeconds?: number][] = [
  [[WINDOW_CLOSED], "retry", "More than 24 hours have passed since this number last wrote"],
  [[4, 80007, 130429], "retry", "WhatsApp is limiting how fast messages are sent"],
  [[131056], "retry", "Too many messages went to this number in a short time", 6],
  [[1, 2, 131000, 131016, 131057, 133004], "retry", "WhatsApp is unavailable"],
  [[0, 190], "failed", "WHATSAPP_TOKEN is wrong or has expired"],
  [[3, 10, 200, 131005], "failed", "WHATSAPP_TOKEN lacks the permission to send"],
  [[100, 131008, 131009], "failed", "WhatsApp refused a parameter; check WHATSAPP_PHONE_ID"],
  [[368, 131031, 131048], "failed", "Meta has restricted the business account"],
  [
    [131042],
    "failed",
    "Meta cannot charge the business account; add or check its payment method in Meta’s Billing Hub",
  ],
  [[133010], "failed", "The business number is not registered"],
  [[131026], "failed", "This number cannot receive the message"],
  [[131030], "failed", "This number is not on the test number's list of recipients"],
  [[132001], "failed", "The message template does not exist in this language, or is not approved yet"],
  [[132000, 132005, 132012, 132018], "failed", "The message template differs from the documented one"],
  [[132015, 132016], "failed", "Meta has paused or disabled the message template"],
];

/** Meta's own words are left out, since they can quote a number or a token. */
export function failureOf(code: number | undefined, httpStatus?: number): Failure {
  const known = KNOWN.find(([codes]) => code !== undefined && codes.includes(code));
  if (known) return { status: known[1], cause: `${known[2]} (error ${code}).`, code, afterSeconds: known[3] };
  const mayPass = httpStatus !== undefined && (httpStatus >= 500 || httpStatus === 429 || httpStatus === 408);
  const detail = code === undefined ? httpStatus && `HTTP ${httpStatus}` : `error ${code}`;
  const cause = `WhatsApp did not take the message${detail ? ` (${detail})` : ""}.`;
  return { status: mayPass ? "retry" : "failed", cause, code };
}
