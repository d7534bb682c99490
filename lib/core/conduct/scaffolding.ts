// Hermes wraps what a person says in text of its own, which is no question, order or stop of theirs.

const INVOCATION = '[IMPORTANT: The user has invoked the "';
const AFTER_SKILL = "The user has provided the following instruction alongside the skill invocation: ";
const BEFORE_BUNDLE = /\nUser instruction: ([^]*?)\n\n\[Loaded as part of the /;
const NOTES = /^(?:\[(?:Replying to|System note:)[^]{0,4000}?\]\n\n){1,4}/;
/** In a shared chat. */
const SENDER = /^\[[^\]\n]{1,80}\] /;

function unprefixed(message: string): string {
  return message.trimStart().replace(NOTES, "").replace(SENDER, "");
}

/** A slash command or a cron job put a whole skill in this message. */
export function loadsSkill(message: string): boolean {
  return unprefixed(message).startsWith(INVOCATION);
}

export function personsWords(message: string): string {
  const text = unprefixed(message);
  if (!text.startsWith(INVOCATION)) return text;
  const [, ...said] = text.split(AFTER_SKILL);
  return said.at(-1)?.split("\n\n[Runtime note:")[0] ?? BEFORE_BUNDLE.exec(text)?.[1] ?? "";
}
