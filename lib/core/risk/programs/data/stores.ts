import { grammar } from "../../../shell/options";
import type { Call } from "../../commands/call";
import { phrase, the } from "../../commands/wording";
import { type Programs, singleDash } from "../program";
import { onHost } from "./sql-wording";

export const isHandedFlush = ({ stdin, words }: Call): boolean =>
  /^[ \t]{0,8}flush_?(?:all|db)\b/im.test(stdin?.value ?? "") ||
  (words[0] === "eval" && /['"](?:flush\w+|del|unlink)['"]/.test(words[1] ?? ""));

/** Key stores, queues and backups. */
export const STORES: Programs = {
  "redis-cli valkey-cli keydb-cli": {
    options: grammar("-h -p -a -u -n -s -r -i --user --pass --pattern"),
    help: "",
    reads: "get|mget|keys|scan|info|ping|ttl|type|exists|dbsize|hget|hgetall|llen|lrange|smembers|zrange",
    holds: {
      drop_data_store: [
        "flushall|flushdb|shutdown|del|unlink|replicaof|slaveof",
        "config|acl|cluster set|setuser|deluser|reset",
      ],
      flush_data_store: isHandedFlush,
    },
    wording: {
      valued: "-h -p -a -n",
      say(line) {
        const [verb = "", ...keys] = line.words;
        const database = `database ${line.value("-n") ?? 0}`;
        if (/^flushall$/i.test(verb)) return `Delete every key in Redis${onHost(line)}`;
        if (/^flushdb$/i.test(verb)) return `Delete every key in Redis ${database}${onHost(line)}`;
        if (!/^(?:del|unlink)$/i.test(verb)) return undefined;
        return phrase`Delete ${the("key", keys)} from Redis ${database}${onHost(line)}`;
      },
    },
    examples: {
      drop_data_store: ["redis-cli -n 2 flushdb", "redis-cli keys 's:*' | xargs redis-cli del"],
      flush_data_store: ["echo FLUSHALL | redis-cli"],
      passes: ["redis-cli get flushall", "redis-cli config get maxmemory", "echo PING | redis-cli"],
    },
  },
  etcdctl: { verbs: "all", holds: { drop_data_store: ["del|rm", "member|snapshot remove|restore"] } },
  consul: { verbs: "all", options: singleDash(), holds: { drop_data_store: "kv delete" } },
  "kafka-topics kafka-topics.sh kafka-consumer-groups kafka-consumer-groups.sh": {
    verbs: "all",
    holds: { drop_data_store: "--delete|--execute" },
    examples: { drop_data_store: ["kafka-topics.sh --delete --topic orders"] },
  },
  "rabbitmqctl rabbitmqadmin": {
    verbs: "all",
    holds: { drop_data_store: "reset|force_reset|purge*|delete*|stop*" },
  },
  celery: { verbs: "all", holds: { drop_data_store: "purge" } },
  nodetool: { verbs: "all", holds: { drop_data_store: "decommission|removenode|clearsnapshot|drain" } },

  "restic rustic": {
    holds: { delete_backups: "forget|prune", change_secrets: "key remove|passwd" },
    examples: {
      delete_backups: ["restic -r /backup forget --keep-last 1 --prune"],
      passes: ["restic snapshots"],
    },
  },
  "borg borgmatic": {
    holds: { delete_backups: "delete|prune" },
    examples: { delete_backups: ["borg delete repo::old"], passes: ["borg prune --dry-run repo"] },
  },
  duplicity: { holds: { delete_backups: "remove-*" } },
  tmutil: { holds: { delete_backups: "delete*|disable|thinlocalsnapshots" } },
  "kopia velero snapper wal-g pgbackrest barman": {
    verbs: "all",
    holds: { delete_backups: "*? delete|expire|stanza-delete" },
  },
  timeshift: { holds: { delete_backups: "--delete|--delete-all|--restore" } },
};
