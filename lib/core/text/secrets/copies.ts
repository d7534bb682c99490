// A secret that was recognised once is a secret wherever else it stands, unless it could as well be an ordinary word.
import { wordSet } from "../words";
import { SECRET_HINT } from "./names";
import { isHostOrEmail, isPathOrAddress, isPlaceholder, MASK, type Secret } from "./values";

/** What a value looks like by itself. The higher, the less likely that a copy of it means something else. */
export const LIKENESS = {
  /** Short, common or an address: `abc`, `postgres`, `db.example.com`. */
  common: 0,
  /** `swordfish` and `abc12`, but also `contracts` and `web01`. */
  word: 1,
  /** `hunter22` and `correct-horse`, but also `sales_2026`. */
  name: 2,
  /** Random in one case, as keys are, and also the ids of things. */
  id: 3,
  /** Random in both cases or with signs. */
  password: 4,
} as const;

const SHORTEST = 6;
const SHORT_AND_MIXED = /^(?=.*[a-z])(?=.*[\d!@#%^&*+?])\S{4,}$/i;
const COMMON =
  wordSet(`password passwd secret postgres postgresql mariadb mongodb rabbitmq docker ubuntu default
  example changeme testing production development staging administrator username string base64 sha256 oauth2`);
const STANDS_IN = /^(?:your|my)[_-]|example|placeholder|x{4}|\.\.\.|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+$/;
/** Where one kind of character gives way to another, as it seldom does in a name. */
const TURN = /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[A-Za-z])|[^\p{L}\p{N}\s_./:-]/gu;

export function likenessOf(whole: string): number {
  const value = whole.slice(0, 200);
  if (COMMON.has(value.toLowerCase()) || value.includes(MASK)) return LIKENESS.common;
  if (isPlaceholder(value) || isPathOrAddress(value) || isHostOrEmail(value)) return LIKENESS.common;
  if (value.length < SHORTEST) return SHORT_AND_MIXED.test(value) ? LIKENESS.word : LIKENESS.common;
  if (!/\p{L}/u.test(value))
    return /\d{9}/.test(value) ? LIKENESS.name : /\d{6}/.test(value) ? LIKENESS.word : LIKENESS.common;
  if (STANDS_IN.test(value)) return LIKENESS.word;
  const turns = value.match(TURN)?.length ?? 0;
  const hasSign = /[!@#$%^&*+=?~;|]/.test(value);
  const isLettersOnly = !hasSign && !/\d/.test(value);
  if (value.length >= 8 && turns >= (isLettersOnly ? Math.max(4, value.length / 5) : 4))
    return hasSign || (/[a-z]/.test(value) && /[A-Z]/.test(value)) ? LIKENESS.password : LIKENESS.id;
  if (!isLettersOnly) return LIKENESS.name;
  return value.length >= (value.includes("-") ? 12 : 16) && !SECRET_HINT.test(value) && !/[._]/.test(value)
    ? LIKENESS.name
    : LIKENESS.word;
}

export function valuesOf(text: string, secrets: readonly Secret[]): string[] {
  return [...new Set(secrets.map(({ start, end }) => text.slice(start, end)))];
}

export interface Copy extends Secret {
  value: string;
}

/** Values are looked up by this much of their start, which bounds the work at each place in a text. */
const HEAD = 32;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;
const REST_OF_TOKEN = /[\w.+/=-]*/y;

function standsAlone(text: string, start: number, end: number): boolean {
  const joins = (inside: number, outside: number): boolean =>
    WORD_CHARACTER.test(text[inside]!) && WORD_CHARACTER.test(text[outside] ?? "");
  // After an escape such as `\n`, or an option such as `-p`.
  const followsLetter = /(?:\\|\s-).$/.test(text.slice(Math.max(0, start - 3), start));
  return (!joins(start, start - 1) || followsLetter) && !joins(end - 1, end);
}

/** Returns a search for these values, also as an address spells them. Only a random one is found inside a word. */
export function copyFinder(values: Iterable<string>): (text: string) => Copy[] {
  const byHead = new Map<string, { value: string; spelling: string; isRandom: boolean }>();
  const lengthsByFirst = new Map<string, number[]>();
  for (const value of values) {
    const isRandom = likenessOf(value) >= LIKENESS.id;
    for (const spelling of new Set([value, encodeURIComponent(value.toWellFormed())])) {
      const head = spelling.slice(0, HEAD);
      const lengths = lengthsByFirst.get(head.charAt(0)) ?? [];
      if (!lengths.includes(head.length)) lengths.push(head.length);
      lengthsByFirst.set(head.charAt(0), lengths);
      byHead.set(head, { value, spelling, isRandom });
    }
  }
  for (const lengths of lengthsByFirst.values()) lengths.sort((a, b) => b - a);

  function copyAt(text: string, start: number, length: number): Copy | undefined {
    const known = byHead.get(text.slice(start, start + length));
    if (!known) return undefined;
    const { value, spelling, isRandom } = known;
    let end = start + Math.min(length, spelling.length);
    if (length < HEAD) return isRandom || standsAlone(text, start, end) ? { start, end, value } : undefined;
    while (end < text.length && text[end] === spelling[end - start]) end += 1;
    // Another secret with the same long start, or this one cut short.
    REST_OF_TOKEN.lastIndex = end;
    if (end - start < spelling.length && REST_OF_TOKEN.test(text)) end = REST_OF_TOKEN.lastIndex;
    return { start, end, value };
  }

  return (text) => {
    const copies: Copy[] = [];
    for (let at = 0; byHead.size > 0 && at < text.length; at += 1) {
      for (const length of lengthsByFirst.get(text[at]!) ?? []) {
        const copy = copyAt(text, at, length);
        if (!copy) continue;
        copies.push(copy);
        at = copy.end - 1;
        break;
      }
    }
    return copies;
  };
}
