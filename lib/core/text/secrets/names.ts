import { wordSet, wordsOf } from "../words";

/** Cheap to test, and true of every name that `isSecretName` accepts. */
export const SECRET_HINT =
  /pass|pw|secret|token|key|auth|cred|cookie|sess|sig|pin|otp|cv[vc]|jwt|bearer|mnemonic|salt|_pat|card.?n/i;

const SECRET_ENDING =
  /(?:password|passwd|passphrase|passcode|secret|token|apikey|accesskey|secretkey|privatekey|sshpass|requirepass|masterauth)$/;
const SECRET_WORDS =
  wordSet(`pass pwd pw auth authorization credential credentials creds cookie cookies sessionid
  pin otp totp cvv cvc jwt bearer mnemonic pat`);
/** Words after the telling one, as in TOKEN_PROD or password_confirmation. */
const QUALIFIERS = wordSet(
  "value b base hex hash raw plain old new prod production staging dev test live confirm confirmation v",
);
const NOT_SECRET_BEFORE =
  wordSet(`page next prev previous continuation pagination cursor sync max min num count has is no use
  ask show require required skip with without eos bos pad unk sep stop start end first last current email function method
  type compiler render boarding`);
const SECRET_KEY_KINDS =
  wordSet(`api access secret private priv signing encryption master license licence auth app client
  service account admin session subscription shared deploy consumer role hmac`);
const PLAIN_KEY_KINDS =
  wordSet(`public pub publishable primary foreign sort partition cache idempotency object s row hash
  range lookup project issue group map unique index hot host`);

/** Whether a variable, flag, header or argument of this name holds a secret, rather than a secret's name, file or count. */
export function isSecretName(name: string): boolean {
  if (name.length > 128 || !SECRET_HINT.test(name)) return false;
  // The shell's working directory.
  if (name === "PWD") return false;
  const words = wordsOf(name);
  while (words.length > 1 && (QUALIFIERS.has(words.at(-1) ?? "") || /^\d/.test(words.at(-1) ?? "")))
    words.pop();
  const last = words.at(-1) ?? "";
  const before = words.at(-2) ?? "";
  if (last === "key") {
    if (SECRET_KEY_KINDS.has(before)) return true;
    return before !== "" && name === name.toUpperCase() && !PLAIN_KEY_KINDS.has(before);
  }
  if (last === "salt") return before !== "" && name === name.toUpperCase();
  if (last === "number") return before === "card";
  if (last === "token" || SECRET_WORDS.has(last)) {
    if (NOT_SECRET_BEFORE.has(before)) return false;
  } else if (/^(?:no|has|is|ask|use|show|require|skip)$/.test(before)) return false;
  return SECRET_WORDS.has(last) || SECRET_ENDING.test(last);
}
