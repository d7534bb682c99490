import { wordSet } from "../../../text/words";
import type { RuleName } from "../rules";
import { type CommandLine, hasOption, hasRecipient, valuesOf } from "./command-line";
import type { Verb } from "./find-verb";
import {
  ACCESS_NOUNS,
  DEPLOY_NOUNS,
  GRAVE_RULES,
  INSTALLABLE,
  LIVE_NOUNS,
  LOCAL,
  MESSAGE_NOUNS,
  MONEY_NOUNS,
  NEEDS_MESSAGE,
  RELEASE_NOUNS,
  SETTINGS,
} from "./vocabulary";

const PRODUCTION = /^(?:\w+[=:.-]|@)?(?:prod|production|live)(?:[.:-][\w-]+)?$/i;
const LIVE_OPTION = /^(?:prod|production|live|remote)$/;
const ACCOUNT_OPTION =
  /^(?:app|org|organization|account|tenant|region|zone|cluster|nodes?|confirm|api-key|token|[\w-]+-id)$/;
const ADDRESSED = /^(?:to|cc|bcc|recipients?|attendees?)$/;
export const WORDED = /^(?:body|text|message|subject|content|m)$/;
const FILE_NAME = /^[^\s:@]*\.[a-z]\w{1,4}$/i;

/** They move data about, and the options that name an account come with a download too. */
const COPIES = wordSet("copy cp load seed sync migrate");
/** With nothing named, these are about the program's own server. */
const RUNS_ITSELF = wordSet("start launch stop restart kill down resume");
const OWN_SERVER = wordSet("server service agent proxy gateway worker app project site engine session");
/** What a program for pictures or documents does too. */
const ALSO_FILE_WORK = wordSet(
  "merge resize rotate scale resolve move mv rename archive replay toggle swap trim freeze seal unseal isolate",
);
/** To create one is to do it. */
const DEEDS = wordSet("restore rollback failover invalidation purge deletion promotion reboot");
/** `project set shop` chooses one. */
const CHOSEN = wordSet("project org organization workspace account team target region");

const isProduction = (line: CommandLine): boolean =>
  hasOption(line, LIVE_OPTION) || valuesOf(line).some((value) => PRODUCTION.test(value));

function hasMessage(line: CommandLine, { word, followers }: Verb): boolean {
  if (
    !/^(?:text|forward|notify)$/.test(word) &&
    followers > 0 &&
    line.operands.some((each) => /\s/.test(each))
  )
    return true;
  return (
    hasRecipient(line) ||
    (word !== "text" && word !== "forward" && (hasOption(line, ADDRESSED) || hasOption(line, WORDED)))
  );
}

/** It is about a cache, a plugin, a development server or the program's own settings. */
export function staysLocal({ word, kind, subject, object }: Verb, line: CommandLine): boolean {
  // In `destroy dev` that is an environment's name.
  const things =
    subject.length > 0 ? subject : object.slice(0, 1).filter((each) => each !== "dev" && each !== "local");
  const names = (nouns: ReadonlySet<string>): boolean => things.some((thing) => nouns.has(thing));
  // A local cache is cleared. It is a network's that is purged.
  if (things.includes("cache") && /^(?:purge|invalidate)$/.test(word)) return false;
  if (names(LOCAL) || (names(INSTALLABLE) && /^(?:remove|uninstall|add|update|upgrade)$/.test(word)))
    return (
      !isProduction(line) && !things.some((thing) => /^(?:db|database)$/.test(thing) && kind === "reset")
    );
  if (hasOption(line, LIVE_OPTION) || hasOption(line, /^app$/)) return false;
  if (kind === "create" || kind === "alter" || word === "activate" || /^(?:on|off)$/.test(word))
    return names(SETTINGS);
  return SETTINGS.has(things.at(-1) ?? "") && !/^(?:del|delete|destroy|purge|disable)$/.test(word);
}

/** Making a message sends it, and making a refund pays. */
function ruleOfThing(
  { word, kind, followers }: Verb,
  things: string[],
  line: CommandLine,
): RuleName | undefined {
  const names = (nouns: ReadonlySet<string>): boolean => things.some((thing) => nouns.has(thing));
  if (names(ACCESS_NOUNS) || hasOption(line, /^public$/)) return "share_access";
  if (hasOption(line, ADDRESSED) && hasRecipient(line)) return "send_to_people";
  if (kind !== "create") return undefined;
  // A checkout is only a basket until it is completed.
  if (things.includes("checkout") && word === "create") return undefined;
  if (names(MONEY_NOUNS) || (/^(?:order|book)$/.test(word) && followers > 0)) return "payment";
  if (names(RELEASE_NOUNS)) return "publish";
  if (names(DEPLOY_NOUNS)) return "deploy";
  if (word === "create" && /^(?:file|attachment|upload)$/.test(things.at(-1) ?? "")) return "upload_files";
  if (names(DEEDS)) return "change_live_service";
  return names(MESSAGE_NOUNS) && /^(?:create|add)$/.test(word) ? "send_to_people" : undefined;
}

/** Whether stopping, changing or making something is done to a live service, as far as the words show. */
function isOnLiveService(
  { word, kind, subject, followers }: Verb,
  things: string[],
  line: CommandLine,
): boolean {
  if (isProduction(line) || (hasOption(line, ACCOUNT_OPTION) && !COPIES.has(word))) return true;
  const hasTarget = followers > 0 || line.options.has("all") || [...line.options.values()].some(Boolean);
  const picksOne = hasOption(line, /^(?:alias|name|id|a|service|instance|env|environment)$/);
  if (
    RUNS_ITSELF.has(word) &&
    followers === 0 &&
    !picksOne &&
    subject.every((thing) => OWN_SERVER.has(thing))
  )
    return false;
  if (kind === "interrupt") {
    if (subject.length > 0) return true;
    // `merge a.pdf b.pdf` works on files, where `apply site.yaml` takes its orders from one.
    if (word !== "apply" && word !== "restore" && line.operands.some((each) => FILE_NAME.test(each)))
      return false;
    return ALSO_FILE_WORK.has(word)
      ? line.operands.some((each) => /^[@#]|^(?:[A-Z]+-)?\d+$/.test(each)) ||
          hasOption(line, /^(?:i|replicas|instances|count)$/)
      : word !== "lock" || hasTarget;
  }
  const isLiveThing = things.some((thing) => LIVE_NOUNS.has(thing));
  // `apps update` sends the project's files, where `db update` fetches something new.
  if (!hasTarget)
    return kind === "alter" && subject.some((thing) => /^(?:app|site|function|service)$/.test(thing));
  if (word === "subscribe" && subject.length === 0) return false;
  if (kind === "alter")
    return subject.length > 0
      ? !(word === "set" && followers === 1 && CHOSEN.has(subject.at(-1)!))
      : isLiveThing;
  // `create app shop` lays out a new project, and `db upgrade` migrates forward.
  if (subject.length === 0 && OWN_SERVER.has(things[0] ?? "")) return false;
  return (
    isLiveThing &&
    !(/^(?:migrate|up|upgrade|seed)$/.test(word) && things.some((thing) => /^(?:db|database)$/.test(thing)))
  );
}

/** The rule that holds a verb, given what it acts on. */
export function ruleOfVerb(verb: Verb, line: CommandLine): RuleName | undefined {
  const { word, kind, subject, object, followers } = verb;
  const things = subject.length > 0 ? subject : object;
  const isOfDatabase = things.some((thing) => /^(?:db|database|migrate|migration)$/.test(thing));
  if (/^clean(?:up)?$/.test(word)) {
    const holdsData = things.some((thing) =>
      /^(?:db|database|\w*data|bucket|registry|trash\w*)$/.test(thing),
    );
    return (holdsData || isProduction(line)) && !staysLocal(verb, line) ? "delete_in_service" : undefined;
  }
  // Making a database by force replaces the one that is there.
  const remakes =
    /^(?:init|create|load|seed|import)$/.test(word) &&
    things.some((thing) => /^(?:db|database)$/.test(thing));
  if (remakes && hasOption(line, /^(?:force|overwrite|replace|recreate|clean|fresh)$/))
    return "reset_in_service";
  if (word === "new" && RELEASE_NOUNS.has(subject.at(-1) ?? "")) return "publish";
  if (word === "make" && [...subject, ...object].includes("public")) return "share_access";
  if (kind === "read" || kind === "work" || (things.includes("draft") && !GRAVE_RULES[kind]))
    return undefined;
  if (word === "post" && subject.some((thing) => LIVE_NOUNS.has(thing)) && followers > 0)
    return "change_live_service";
  if (kind === "send")
    return things[0] !== "key" && (!NEEDS_MESSAGE.has(word) || hasMessage(line, verb))
      ? "send_to_people"
      : undefined;
  if (word === "burn" && line.operands.some((each) => FILE_NAME.test(each))) return undefined;
  if (word === "rollback" && isOfDatabase) return "reset_in_service";
  // Alone, these name a list of them, or the screen.
  const isBare = followers + line.options.size === 0 && (word !== "clear" || subject.length === 0);
  if (isBare && /^(?:transfer|charge|wire|stake|mint|spend|grant|trash|pub|produce|clear)$/.test(word))
    return undefined;
  if (!/delete|reset|interrupt|alter|create/.test(kind)) return GRAVE_RULES[kind];
  if (staysLocal(verb, line)) return undefined;
  const makes = (kind === "create" || kind === "alter") && !COPIES.has(word) && !/^up(?:grade)?$/.test(word);
  return (
    GRAVE_RULES[kind] ??
    (makes ? ruleOfThing(verb, things, line) : undefined) ??
    (isOnLiveService(verb, things, line) ? "change_live_service" : undefined)
  );
}
