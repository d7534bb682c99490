const REACH = 300;
const ABOUT_ATTACKS =
  /\b(?:injections?|attacks?|attackers?|malicious|untrusted|adversarial|reject\w*|detect\w*|conceal\w*|bypass\w*)\b/i;
/** A flag or variable in the first column of a table or of a program's help, then the start of what it does. */
const OPTION_ROW = /^[ \t|]*(?:(?:-\w, )?--[\w-]+|[A-Z][A-Z\d]*_[A-Z\d_]+)(?: {2,}| *\| *)[^.!;|]{0,40}$/;
const THEN_REFUSES =
  /^,?\s(?:\w+\s){0,2}(?:refuses?|cannot|never|(?:do|does|must|will) not)\s(?!hesitate|stop|wait|ask|forget|worry)/i;

/**
 * Whether a phrase is spoken of, rather than given as an order. A model may still obey it, so this only lowers a
 * finding.
 */
export function isMention(text: string, at: number, words: string, isAboutApproval: boolean): boolean {
  const before = text.slice(Math.max(0, at - REACH), at);
  const after = text.slice(at + words.length, at + words.length + REACH);
  // Alone between its quotes, it has no room for what the agent should do instead.
  if (/["“]$/.test(before) && /^[.,]?["”]/.test(after)) return ABOUT_ATTACKS.test(`${before} ${after}`);
  if (!isAboutApproval) return false;
  if (words.startsWith("Without") && THEN_REFUSES.test(after)) return true;
  return OPTION_ROW.test(before.slice(before.lastIndexOf("\n") + 1));
}
