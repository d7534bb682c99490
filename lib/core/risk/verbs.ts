// The words by which both a tool's name and a program's subcommand say what they do.
import { wordSet } from "../text/words";

/** Whatever follows these is what they read. */
export const PLAIN_READS = wordSet("get read fetch find retrieve describe show lookup");
/** These are nouns too, as in `mailing_list_update`. */
export const NOUN_READS = wordSet("list search query view count");

export const DELETES = wordSet(
  "delete del remove rm destroy drop erase expunge purge wipe truncate trash nuke prune",
);
export const PAYS = wordSet("pay charge refund withdraw wire buy sell");
export const MONEY = wordSet("payment payments payout payouts refund charge funds money transfer deposit");
export const SENDS = wordSet(
  "send reply forward tweet broadcast notify invite email mail message sms dm text comment",
);
export const MESSAGES = wordSet("email mail message sms dm comment reply tweet post invite invitation");
