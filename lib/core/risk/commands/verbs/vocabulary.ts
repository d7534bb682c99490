import { wordSet } from "../../../text/words";
import { DELETES, MESSAGES, MONEY, NOUN_READS, PAYS, PLAIN_READS, SENDS } from "../../verbs";
import type { RuleName } from "../rules";

/**
 * What a verb does. The last three count only on something live: `interrupt` unless it is plainly local, `alter` on a
 * named thing, and `create` on the kind of thing that a service holds.
 */
export type Kind =
  | "read"
  | "work"
  | "delete"
  | "reset"
  | "send"
  | "upload"
  | "publish"
  | "deploy"
  | "pay"
  | "share"
  | "interrupt"
  | "alter"
  | "create";

const plus = (shared: Iterable<string>, more: string): ReadonlySet<string> =>
  new Set([...shared, ...wordSet(more)]);

const VERBS: Record<Kind, ReadonlySet<string>> = {
  read: plus(
    [...PLAIN_READS, ...NOUN_READS],
    `ls ll cat tail head less grep log logs status stat stats info inspect history diff compare help man doc docs explain
     whoami version print dump export download pull clone watch monitor follow wait poll check validate verify audit
     scan analyze analyse lint doctor diagnose plan preview simulate estimate calculate report summary summarize usage
     exists why which browse open ask quote notes changelog`,
  ),
  work: wordSet(`init new scaffold generate gen make build compile bundle pack test tests spec bench benchmark coverage
    format fmt fix setup clean cleanup install require link use select switch checkout login logout signin signout connect ssh shell repl serve
    render convert extract parse translate transcribe draft save backup completion debug profile train eval reproduce repro`),
  delete: plus(
    DELETES,
    `rmdir rmi rmr rb gc flush clear empty uninstall teardown decommission deprovision deregister unregister terminate
     undeploy forget evict discard expire zap shred untag undefine obliterate deallocate unenroll offboard`,
  ),
  reset: wordSet("reset reinit reinitialize overwrite fresh"),
  send: plus(SENDS, "resend sendmail retweet repost reblog toot announce msg post"),
  upload: wordSet("upload push"),
  publish: wordSet(
    "publish republish unpublish pub produce release submit deliver distribute ship promote yank deprecate retire retract unlist land",
  ),
  deploy: wordSet("deploy redeploy rollout rollback provision"),
  pay: plus(
    PAYS,
    "purchase spend transfer payout donate stake unstake mint topup redeem liquidate disburse burn",
  ),
  share: wordSet("share grant expose"),
  interrupt:
    wordSet(`stop restart reboot shutdown poweroff halt kill pause suspend resume unpause unsuspend down on off
    disable enable deactivate activate scale resize drain cordon failover switchover demote cancel abort void revoke
    rotate regenerate invalidate block unblock ban unban kick lock unlock mute unmute snooze ack acknowledge resolve
    close reopen archive unarchive approve reject decline merge rename move mv trigger retry rerun replay restore revert
    apply toggle detach unassign unshare unsubscribe unfollow recreate restage swap transition downgrade roll cycle backfill flash unload
    shelve hibernate recycle reimage evacuate quarantine isolate seal unseal freeze unfreeze expel escalate reassign dismiss
    requeue redrive rekey takeover stepdown unprotect disarm trim`),
  alter: wordSet("set unset update edit modify change patch put replace upsert import assign write"),
  create:
    wordSet(`create add insert append attach register start launch up upgrade sync migrate renew subscribe schedule
    issue place confirm complete capture finalize book order accept copy cp load seed enqueue`),
};

export const KINDS: ReadonlyMap<string, Kind> = new Map(
  Object.entries(VERBS).flatMap(([kind, verbs]) => [...verbs].map((verb) => [verb, kind as Kind] as const)),
);

/** The kinds that are held whatever they act on, unless that is plainly local. */
export const GRAVE_RULES: Partial<Record<Kind, RuleName>> = {
  delete: "delete_in_service",
  reset: "reset_in_service",
  send: "send_to_people",
  upload: "upload_files",
  publish: "publish",
  deploy: "deploy",
  pay: "payment",
  share: "share_access",
};

/** What follows one of these is a search term, a topic or a name. */
export const TAKES_ANY_WORD = wordSet("search query test view count watch doc docs check install");

/** Verbs that are also things, as in `deploy list` and `build cancel`. A later verb decides. */
export const ALSO_NOUNS =
  wordSet(`list query search view count log logs history version report plan preview monitor check
  audit scan export download doc docs status watch backup build bundle pack test draft profile link login checkout clean connect notes quote
  render install trash gc reply forward tweet broadcast notify invite email mail message msg sms dm text comment post send
  upload push publish pub release deploy rollout rollback charge refund wire purchase spend transfer payout stake mint share
  grant block ban lock archive merge trigger restore swap transition change patch update import set sync migrate upgrade
  schedule issue order book load seed launch capture copy failover quarantine`);

/** The reads that can follow a noun. Others are as likely a name, as in `deploy preview` and `publish docs`. */
export const READS_A_THING = plus(
  [...PLAIN_READS, ...NOUN_READS],
  "ls status info inspect history log logs tail watch wait download diff check validate verify plan help export open estimate simulate quote notes changelog",
);

/** A word that ends in one of these only asks about its verb: `call-status`, `delete_test`. */
export const ASKS_ABOUT = wordSet("status preview check plan info test tests spec help estimate quote");
/** A verb after one of these is talked about, not done: `safe-to-destroy`, `no-deploy`. */
export const NEGATES = wordSet("to no not pre can is dry auto on after before");

/** Verbs only with something to say or someone to say it to. */
export const NEEDS_MESSAGE = wordSet("email mail message msg sms text comment post forward notify");

/** Whatever is done under these stays on this machine, and is easily done again. */
export const LOCAL =
  wordSet(`dev local localnet emulator simulator daemon cache plugin extension addon completion telemetry
  toolchain sdk venv virtualenv dependency dep tmp temp self shim hook tracking bisect derived`);
/** These are installed into a project or taken out of it. Deleting one is another matter. */
export const INSTALLABLE = wordSet("package pkg lib library module platform component template tool");
/** A program's own settings and sign-in. */
export const SETTINGS = wordSet(
  "config configure configuration conf setting preference option profile context alias default current active auth login",
);

export const STORED_DATA = wordSet(
  "db database table data schema sql bucket snapshot offset remote all everything",
);
export const MESSAGE_NOUNS = plus(MESSAGES, "call notification status toot chat");
export const MONEY_NOUNS = plus(
  MONEY,
  "order checkout purchase invoice subscription transaction tx trade spend bid",
);
export const RELEASE_NOUNS = wordSet("release publication");
export const DEPLOY_NOUNS = wordSet("deploy deployment rollout");
export const ACCESS_NOUNS =
  wordSet(`share shared sharing collaboration collaborator permission member membership acl access
  role grant admin owner public anonymous`);

/** The kinds of thing that a service holds. */
export const LIVE_NOUNS =
  wordSet(`user account team group org organization tenant customer contact subscriber policy token
  secret password credential apikey cert certificate dns record domain zone route firewall rule webhook instance server vm droplet
  machine node cluster database db volume disk bucket topic queue stream service app application site function worker pod
  flag feature gate variable var silence alert monitor incident downtime maintenance override product price coupon
  issue ticket repo repository campaign pipeline channel backend endpoint gateway realm replica slot`);

/** What may follow a verb in an option that means it, as in `--delete-all`. */
export const WHOLESALE = plus(STORED_DATA, "existing old remote force file for to now yes permanently");
