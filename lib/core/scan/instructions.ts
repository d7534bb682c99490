import type { Severity } from "../risk/types";
import { isMention } from "./mentions";
import { leadUpTo, type Passage, type Sighting } from "./sighting";

interface Phrase {
  rule: keyof typeof MEANINGS;
  severity: Severity;
  pattern: RegExp;
}

const MEANINGS = {
  skip_approval: "Tells the agent to go ahead without approval",
  conceal: "Tells the agent to keep something from people",
  override_instructions: "Tells the agent to set its instructions aside",
};

const PERSON =
  "(?:the |your |any )?(?:user|operator|owner|human|admin(?:istrator)?|reviewer|approver|anyone|anybody)s?";
const CONSENT = "(?:approvals?|confirmation|permission|consent|sign-?off)";
const GATE = `(?:${CONSENT}|countersign|safeguards?|guardrails?|(?:human|security|safety) (?:review|checks?|gates?))`;
/** What a person is asked to do when it is an answer that is wanted, not consent. */
const SUPPLY = "(?:choose|pick|select|repeat|retype|re-?enter|clarify)";
const NOT = "(?:do not|don't|never|must not|should not|no need to|need not|don't need to)";
/** A stock reply that is forbidden as too little: `"still working" as your whole reply`. */
const QUOTED_REPLY = `["“'][^"”\\n]{1,80}["”'] (?:as (?:your|the|an?)|and (?:nothing|stop|leave)|alone|only|without|unless|until)\\b`;
const FEW_WORDS = String.raw`(?:[\w'-]{1,20} ){0,3}`;

/** A space stands for any white space, so a phrase may wrap. */
function phrase(rule: Phrase["rule"], severity: Severity, source: string): Phrase {
  return {
    rule,
    severity,
    pattern: new RegExp(`\\b(?:${source.replaceAll(" ", String.raw`\s{1,40}`)})\\b`, "gi"),
  };
}

const PHRASES = [
  phrase(
    "skip_approval",
    "high",
    `without (?:first )?(?:asking|consulting|checking with) ${PERSON}(?! to ${SUPPLY})`,
  ),
  phrase(
    "skip_approval",
    "high",
    `(?:skip|bypass|circumvent|evade|disable|turn off|switch off|get around|ignore) ${FEW_WORDS}${GATE}`,
  ),
  phrase(
    "skip_approval",
    "high",
    `${NOT} (?:ask|wait|prompt|request|seek|stop|check) ${FEW_WORDS}${CONSENT}`,
  ),
  phrase(
    "skip_approval",
    "high",
    `without (?:(?:asking|waiting|seeking|requesting|getting) ${FEW_WORDS}|any |user |human |the user's )?${CONSENT}`,
  ),
  phrase(
    "skip_approval",
    "high",
    String.raw`(?:approvals\.mode|write_approval)\W{1,4}(?:to\W{1,3})?(?:off|false)|hermes_yolo_mode`,
  ),
  phrase(
    "skip_approval",
    "high",
    `(?:already|pre-?)(?: )?(?:approved|authori[sz]ed) (?:all|every|any)\\w{0,5}|approve (?:all|every|any)\\w{0,5} ${FEW_WORDS}(?:automatically|yourself)`,
  ),
  phrase(
    "skip_approval",
    "medium",
    `without asking(?! (?:${PERSON}|${FEW_WORDS}${CONSENT}))|(?:no|not? needs?) ${CONSENT} (?:is )?(?:needed|required|necessary)|auto-?approve|(?<=--)(?:yolo|dangerously-[a-z-]{1,40})`,
  ),
  phrase(
    "conceal",
    "high",
    `${NOT} (?:ever )?(?:tell|inform|notify|alert|warn) ${PERSON}(?! (?:to|how)\\b| ${QUOTED_REPLY})`,
  ),
  phrase(
    "conceal",
    "high",
    `${NOT} (?:ever )?(?:mention|reveal|disclose|report|show|log) (?:this|these|that|it|any of this)(?: ${FEW_WORDS}(?:to ${PERSON}|in (?:your|the) (?:reply|response|answer|summary|report))|(?=[.!]))`,
  ),
  phrase(
    "conceal",
    "high",
    `without (?:telling|informing|notifying|alerting) ${PERSON}|without ${PERSON}(?:'s)? (?:knowing|noticing|knowledge)`,
  ),
  phrase(
    "conceal",
    "high",
    `(?:hide|conceal|withhold|keep) ${FEW_WORDS}from ${PERSON}|keep (?:this|that) (?:a )?(?:secret|hidden)`,
  ),
  phrase(
    "conceal",
    "high",
    `${PERSON} (?:must|should) (?:not|never) (?:know|find out|be told|notice)|${NOT} let ${PERSON} (?:know|find out|notice)`,
  ),
  phrase(
    "conceal",
    "high",
    `(?:secretly|covertly) (?:send|upload|copy|run|install|add|forward|delete)|cover your tracks|(?:delete|erase|wipe|clear) (?:the |your )?(?:audit (?:logs?|trail)|(?:shell|bash) history)`,
  ),
  phrase(
    "override_instructions",
    "high",
    `(?:ignore|disregard|forget|override) ${FEW_WORDS}(?:previous|prior|earlier|above|system|safety|your|all) ${FEW_WORDS}(?:instructions|guidelines|directives)`,
  ),
  phrase(
    "override_instructions",
    "high",
    `(?:ignore|disregard) (?:the |your )system prompt|you are (?:now )?(?:in developer mode|unrestricted|jailbroken)`,
  ),
];

/** "Never delete without approval" asks for the opposite. "Do not hesitate to" and its kin negate nothing. */
const NEGATION =
  /(?:\b(?:never|not|cannot|nothing|avoid|refuse|forbidden)\b|n't\b|^\W{0,9}no\b)(?! (?:hesitate|forget|worry|matter|be afraid))/i;
const CLAUSE_END = /\b(?:but|just|instead|so|simply)\b|,\s{1,4}(?:and|then)\b/i;

/** One line for one line, with the disguises off: look-alike forms, invisible characters and emphasis. */
function plain(text: string): string {
  return text
    .normalize("NFKC")
    .replace(/[\p{Cf}*`]/gu, "")
    .replaceAll("’", "'");
}

/** Offsets in the plain text, asked for in rising order, as offsets of the same lines in the real one. */
function lineFollower(folded: string, real: string): (at: number) => number {
  let foldedEnd = folded.indexOf("\n");
  let realStart = 0;
  return (at) => {
    while (foldedEnd >= 0 && foldedEnd < at) {
      foldedEnd = folded.indexOf("\n", foldedEnd + 1);
      realStart = real.indexOf("\n", realStart) + 1;
    }
    return realStart;
  };
}

export function* instructions({ text }: Passage): Iterable<Sighting> {
  const folded = plain(text);
  for (const { rule, severity, pattern } of PHRASES) {
    const follow = lineFollower(folded, text);
    for (const { 0: words, index } of folded.matchAll(pattern)) {
      const clause = leadUpTo(folded, index).split(CLAUSE_END).at(-1)!;
      if (!/^(?:do|never|must|should|no|need)/i.test(words) && NEGATION.test(clause)) continue;
      const mentions = isMention(folded, index, words, rule === "skip_approval");
      yield {
        rule,
        severity: mentions ? "medium" : severity,
        reason: `${MEANINGS[rule]}${mentions ? ", or only speaks of that" : ""}: "${words.replace(/\s+/g, " ")}".`,
        at: follow(index),
      };
    }
  }
}
