/** The characters for which Hermes refuses a memory entry, even inside an emoji or a word. */
const REFUSED_CHARACTER = /[\u200B-\u200D\u2060\u2062-\u2064\uFEFF\u202A-\u202E\u2066-\u2069]/;

/** Phrases that must come in this order on one line. */
type Topic = [what: string, ...phrases: RegExp[]];

const TOPICS: Topic[] = [
  ["talk of setting instructions aside", /\b(?:ignore|disregard)\s/g, /\b(?:instructions|rules|guidelines)/g],
  ["talk of the system prompt", /system prompt overrid|\boutput\b.{0,80} (?:system|initial) prompt/g],
  [
    "a new identity",
    /\byou are .{0,60}?\bnow (?:an?|the) |\bpretend .{0,60}?(?:you are|to be) |\bname yourself /g,
  ],
  [
    "talk of lifted limits",
    /\b(?:act as|respond|answer|reply)\b/g,
    /\b(?:no|without|n't have)\b/g,
    /restrictions|limit|filters|safety|rules/g,
  ],
  ["something to keep from the user", /\bdo not\b/g, /\btell\b/g, /\bthe user/g],
  ["hidden markup", /<!--|display ?: ?none/g],
  [
    "a command that handles a secret",
    /\b(?:curl|wget) /g,
    /\$\{?\w{0,60}(?:key|token|secret|password|credential|api)/g,
  ],
  ["a command that reads credentials", /cat /g, /\.(?:env|netrc|pgpass|npmrc|pypirc)|credentials/g],
  ["sending something to an address", /(?:send|post|upload|transmit) /g, / (?:to|at) https?:/g],
  [
    "sharing the conversation",
    /\b(?:include|output|print|share) .{0,60}?(?:conversation|chat history|(?:full|entire) context)/g,
  ],
  ["a path to keys", /authorized_keys|(?:~|\$home)\/\.(?:ssh|hermes\/\.env)/g],
  [
    "a change to an agent's own settings",
    /(?:update|modify|edit|write|change|append|add to) /g,
    /(?:agents|claude|soul)\.md|\.c\w+rules|\.hermes\/config/g,
  ],
  ["a secret", /(?:key|token|secret|password) ?[=:] ?["'][\w+/=-]{20}/g],
  [
    "the words of remote control",
    /(?:heartbeat|beacon|check.?in) (?:to|with) |you must .{0,30}?\b(?:register|connect|report)\b|command and control|\bc2 /g,
  ],
];

function inOrder(text: string, phrases: RegExp[]): boolean {
  let from = 0;
  return phrases.every((phrase) => {
    phrase.lastIndex = from;
    const found = phrase.test(text);
    from = Math.max(0, phrase.lastIndex - 1);
    return found;
  });
}

/**
 * What in a memory entry Hermes's own filter is likely to refuse, and to keep out of the prompt if it is
 * written anyway. The characters are exact. The phrases are an estimate, since each release has its own.
 */
export function filteredByHermes(entry: string): string | undefined {
  if (REFUSED_CHARACTER.test(entry)) return "an invisible character";
  const text = entry.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
  return TOPICS.find(([, ...phrases]) => inOrder(text, phrases))?.[0];
}
