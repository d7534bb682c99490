const ZERO_WIDTH_SPACE = "\u200B";
const FORMATTING = /[*_~`]|^\s*(?:>|- |\d+\. )/;
/** Inside a scheme, a domain, an IP address, an email address or a mention. */
const LINK_JOINT =
  /:(?=\/\/)|\b(?:mailto|tel|sms):|(?<=\S)[.。．｡](?=[\p{L}\p{M}]{2})|(?<=\d\.\d+)\.(?=\d)|@(?=\S)/giu;
const PHONE_NUMBER = /\p{Nd}(?:[ ().-]{0,2}\p{Nd}){6,}/gu;

/** WhatsApp has no escapes, and links even in monospace. A space of no width stops that and looks the same. */
function unlinked(text: string): string {
  return text
    .replace(PHONE_NUMBER, (number) => number.replace(/\p{Nd}(?=.)/gu, `$&${ZERO_WIDTH_SPACE}`))
    .replace(LINK_JOINT, `$&${ZERO_WIDTH_SPACE}`);
}

/** Nothing is formatted inside monospace. A backtick could end it, so a look-alike takes its place. */
export function monospace(text: string): string {
  return `\`\`\`${unlinked(text.replaceAll("`", "ˋ"))}\`\`\``;
}

/** One line of someone else's words. */
export function quoted(line: string): string {
  return FORMATTING.test(line) ? monospace(line) : unlinked(line);
}

/** As `quoted`, but cut until the result is at most `max` UTF-16 units long. */
export function quotedWithin(text: string, max: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  const points = [...line.slice(0, 2 * max)];
  let result = quoted(points.join(""));
  for (let kept = Math.min(points.length, max); result.length > max; kept--)
    result = quoted(`${points.slice(0, kept - 1).join("")}…`);
  return result || "(none)";
}
