import { compileGlob } from "../policy/glob";
import type { Contact, Place } from "../risk/judgement";
import { isResolved, resolvePath } from "../risk/paths";
import { setOf } from "../shell/data";
import type { Step } from "../shell/step";
import type { PlainWord } from "./commands";

/** These read their first argument as options, though it has no dash. */
const BUNDLES_OPTIONS = setOf("tar bsdtar jar ar");

export function bundledOptions({ program, args: [first] }: Step): string | undefined {
  return BUNDLES_OPTIONS.has(program) && !first?.value.startsWith("-") ? first?.value : undefined;
}

/** With `-P`, the names inside an archive say where its files go, and those are not in the command. */
export function letsArchiveChoose(step: Step): boolean {
  const options = [`-${bundledOptions(step) ?? ""}`, ...step.args.map(({ value }) => value)];
  return (
    BUNDLES_OPTIONS.has(step.program) && options.some((word) => /^-[a-zA-Z]*P|^--(?:ab|insecure)/.test(word))
  );
}

export function isInside(paths: readonly string[], path: string | undefined): boolean {
  if (path === undefined || !isResolved(path)) return false;
  return paths.some((allowed) => path === allowed || path.startsWith(`${allowed}/`));
}

/** Where a word leads if it is taken as a path. Nothing where the shell and this reading could differ. */
export function pathOf({ text, value }: PlainWord, place: Place): string | undefined {
  const isHome = /^~(?:\/|$)/.test(text);
  return !isHome && /^[~$]/.test(value) ? undefined : resolvePath(value, place);
}

/** Any argument may name a file, so each is held to the paths, an option's value included. */
export function staysInside(paths: readonly string[], word: PlainWord, place: Place): boolean {
  const value = word.value.replace(/^(?:[\w-]+=@?|@)/, "");
  if (value.startsWith("-") || /[\s:,=]/.test(value)) return false;
  return isInside(paths, pathOf({ ...word, value }, place));
}

export function onlyContacts(hosts: readonly string[], contacts: readonly Contact[]): boolean {
  const allowed = hosts.map(compileGlob);
  return contacts.every(({ host }) => allowed.some((matches) => matches(host)));
}
