import { wordSet, wordsOf } from "../../../text/words";
import { DELETES } from "../../verbs";
import { changesService } from "../requests";
import type { RuleName } from "../rules";
import { queryRisks } from "../sql";
import { type CommandLine, hasOption, hasRecipient, SWITCHED_OFF, type Term, valuesOf } from "./command-line";
import { findVerb, singular, unglued } from "./find-verb";
import { ruleOfVerb, staysLocal, WORDED } from "./verb-rule";
import {
  DEPLOY_NOUNS,
  GRAVE_RULES,
  KINDS,
  LIVE_NOUNS,
  LOCAL,
  MESSAGE_NOUNS,
  SETTINGS,
  WHOLESALE,
} from "./vocabulary";

/** What a command line says that it does, and the word that says so. */
export interface Deed {
  rule: RuleName;
  word: string;
}

const OPTION_VERBS =
  wordSet(`delete remove destroy drop erase expunge purge wipe truncate nuke prune flush reset send broadcast
  upload push publish unpublish submit deploy rollback pay refund share off poweroff reboot shutdown suspend terminate revoke`);
const BUILD_LEFTOVERS = wordSet("conflicting output out temp tmp cache build dist empty unused after on");

/** `--delete` and `--purge-all`, but not `--remove-comments` or `--truncate 80`. */
function optionDeed({ options }: CommandLine): Deed | undefined {
  for (const [name, value] of options) {
    const [word = "", next = "all"] = wordsOf(name).flatMap(unglued);
    if (!OPTION_VERBS.has(word) || SWITCHED_OFF.test(value)) continue;
    if (/^(?:truncate|publish|flush|drop|prune)$/.test(word) && /^\d/.test(value)) continue;
    const thing = singular(next);
    const isMeant = /^(?:delete|destroy|purge|wipe)$/.test(word)
      ? !BUILD_LEFTOVERS.has(thing)
      : [WHOLESALE, LIVE_NOUNS, ...(word === "send" ? [MESSAGE_NOUNS] : [])].some((nouns) =>
          nouns.has(thing),
        );
    if (isMeant) return { rule: GRAVE_RULES[KINDS.get(word)!] ?? "change_live_service", word: `--${name}` };
  }
  // Vendors keep these for what cannot be taken back.
  const warning = [...options.keys()].find((name) => /really-mean-it|know-what|data-loss/.test(name));
  return warning === undefined ? undefined : { rule: "change_live_service", word: `--${warning}` };
}

const METHOD = /^(?:GET|HEAD|POST|PUT|PATCH|DELETE)$/i;

/** `api -X DELETE /users/7`, `request POST /refunds` and a GraphQL mutation. */
function requestDeed(line: CommandLine): Deed | "reads" | undefined {
  const { operands, options } = line;
  const isApi = operands.slice(0, 2).some((each) => /^(?:api|request|rest|raw|curl|http)$/.test(each));
  const address = operands.findLast((each) => /^(?:https?:\/\/|\/?[\w{:-]+\/|\/\w)[^\s]*$/.test(each));
  const attached = [...options.keys()]
    .find(
      (name) =>
        /^x(?:post|put|patch|delete)$/.test(name) ||
        (address?.startsWith("/") && /^(?:post|put)$/.test(name)),
    )
    ?.replace(/^x/, "");
  const given = [options.get("X"), options.get("method"), options.get("request"), attached];
  const inOperands = isApi || address?.startsWith("/v") ? operands.slice(0, 3) : [];
  const named = [...given, ...inOperands].find((each) => METHOD.test(each ?? ""))?.toUpperCase();
  const isGraph = operands.slice(0, 2).some((each) => /^g(?:raph)?ql$/.test(each));
  if (!named && !isGraph && !(isApi && address)) return undefined;
  const hasBody =
    hasOption(line, /^(?:[dfF]|data|body|field|raw-field|input)$/) ||
    operands.some((each) => /^[\w[\]]+:?=(?!=)/.test(each));
  const method = named ?? (hasBody || isGraph ? "POST" : "GET");
  if (
    !changesService(method, isGraph ? "graphql" : (address ?? operands.join("/")), {
      isSigned: true,
      texts: valuesOf(line),
    })
  )
    return "reads";
  return { rule: method === "DELETE" ? "delete_in_service" : "change_service", word: method };
}

const STATEMENT = /^\s*(?:drop|delete|truncate|update|alter)\s/i;

function queryDeed(line: CommandLine): Deed | undefined {
  const takesSql = line.terms.some(({ words }) =>
    words.some((word) => /^(?:sql|query|exec|execute|shell)$/.test(word)),
  );
  const given = [...line.options].flatMap(([name, value]) =>
    /^(?:sql|query|execute|statement|command|[qec])$/.test(name) ? value : [],
  );
  const isSearch = line.terms.some(({ words }) => words.includes("search"));
  for (const text of isSearch ? [] : [...given, ...(takesSql ? line.operands : [])]) {
    // Prose may start with "drop" too.
    if (!STATEMENT.test(text) || !/^\s*\w+\s+(?:table|database|schema|from|\S+\s+set)\s/i.test(text))
      continue;
    const risks = queryRisks(text);
    const rule = risks.has("destroys")
      ? "destructive_sql"
      : risks.has("changes_rows")
        ? "change_rows"
        : undefined;
    if (rule) return { rule, word: text.trim().split(/\s/, 1)[0]! };
  }
  return undefined;
}

const PRETENDS =
  /^(?:\?|usage|dry-?run(?:-.*)?|dry|what-?if|no-?op|simulate|pretend|estimate|preview|(?:preview|validate|check|plan|print|list)-only|check|local|generate-cli-skeleton)$/;

/** It asks for help, or only for what would happen. */
function onlyPretends(line: CommandLine): boolean {
  const { options, operands } = line;
  const asksHelp =
    options.has("help") || options.get("h") === "" || /^(?:help|\/\?)$/.test(operands.at(-1) ?? "");
  return asksHelp || operands[0] === "help" || hasOption(line, PRETENDS);
}

const SKIPS_PROMPT = /^(?:yes|confirm|(?:no|skip)-?(?:confirm(?:ation)?|prompt))$/;
const isOwnWork = ({ words: [word = ""] }: Term): boolean => LOCAL.has(word) || SETTINGS.has(word);

/** `rebuild` is everyday work, and `server rebuild web` is not. */
function redoesLiveThing({ words: [word = ""], followers }: Term, at: number, terms: Term[]): boolean {
  const thing = singular(terms[at - 1]?.words.at(-1) ?? "");
  if (followers === 0) return false;
  if (word === "run") return DEPLOY_NOUNS.has(thing);
  return /^(?:re(?:install|build|load|pair|index|configure)|invoke)$/.test(word) && LIVE_NOUNS.has(thing);
}

const isLoss = ({ rule }: Deed): boolean => /_service$/.test(rule) && rule !== "change_service";

/** What the arguments say: by a request or a query, else by their verb, else by an option. */
export function deedOf(line: CommandLine): Deed | undefined {
  if (line.operands.length + line.options.size === 0 || onlyPretends(line)) return undefined;
  const stated = requestDeed(line) ?? queryDeed(line);
  if (stated) return stated === "reads" ? undefined : stated;
  const verb = findVerb(line.terms);
  const rule = verb && ruleOfVerb(verb, line);
  if (rule) return { rule, word: verb.word };
  const byOption = optionDeed(line);
  if (byOption) {
    const isLocal = verb
      ? (verb.kind === "work" && !/^(?:clean|backup)/.test(verb.word)) || staysLocal(verb, line)
      : line.terms.some(isOwnWork);
    if (!isLocal || !isLoss(byOption)) return byOption;
  }
  // The verb is not one that we know, but the program would itself have asked first.
  const skipped = [...line.options.keys()].find((name) => SKIPS_PROMPT.test(name));
  if (skipped && !verb && line.terms.length > 1 && line.operands[0] !== "run" && !line.terms.some(isOwnWork))
    return { rule: "change_live_service", word: `--${skipped}` };
  const redone = verb ? undefined : line.terms.find(redoesLiveThing);
  if (redone && !line.terms.some(isOwnWork)) return { rule: "change_live_service", word: redone.words[0]! };
  if (!verb && hasOption(line, WORDED) && hasOption(line, /^(?:room|channel|chat|chat-id|stream)$/))
    return { rule: "send_to_people", word: "--message" };
  const calls = line.terms.some(({ words }) => words.at(-1) === "call");
  return !verb && hasRecipient(line) && (calls || hasOption(line, WORDED))
    ? { rule: "send_to_people", word: calls ? "call" : "--to" }
    : undefined;
}

/** A program of this name takes tests, files or search terms, which may spell anything. One with a capital is prose. */
export const takesAnyWords = (name: string): boolean =>
  /^[A-Z][a-z]+$|^(?:generate|search|fetch|extract|convert|render|check|analy[sz]e)[_-].*\.\w+$/.test(name) ||
  wordsOf(name).some(
    (word) =>
      /^(?:\w*(?:tests?|lint|grep|fmt)|specs?|bench(?:mark)?s?|repro(?:duce)?|mock|example)$/.test(word) &&
      !/^(?:la|con|at)test$/.test(word),
  );

const NAME_VERBS = wordSet(
  "teardown reset send pub upload publish release deploy redeploy rollback pay refund",
);
/** PowerShell names every command by its verb. */
const CMDLET = /^[A-Z][a-z]+-[A-Z]\w+$/;

/** What a program's own name says: `send-invoices`, `purge_users.py`. Only the gravest verbs count. */
export function deedOfName(name: string, line: CommandLine): Deed | undefined {
  const words = wordsOf(name.replace(/\.\w{1,4}$/, ""));
  const verb = findVerb([{ words, isJoined: false, followers: 1 }]);
  if (!verb || onlyPretends(line) || findVerb(line.terms.slice(0, 1))?.kind === "read") return undefined;
  const { word } = verb;
  if (CMDLET.test(name) && word !== words[0]) return undefined;
  const rule =
    DELETES.has(word) || NAME_VERBS.has(word) || CMDLET.test(name) ? ruleOfVerb(verb, line) : undefined;
  return rule && { rule, word };
}

/** For a build tool or a package manager, whose deletes, changes and "releases" are the project's own. */
export function reachesOut(deed: Deed, { terms }: CommandLine): boolean {
  // What follows `add` is a package's name.
  if (/^(?:create|alter)$/.test(KINDS.get(deed.word) ?? "")) return false;
  if (!isLoss(deed)) return !/^(?:release|--share|pub|transfer|expose)$/.test(deed.word);
  return (
    deed.rule !== "change_live_service" &&
    terms.some(({ words }) => words.some((word) => /^(?:db|database|remote)$/.test(word)))
  );
}
