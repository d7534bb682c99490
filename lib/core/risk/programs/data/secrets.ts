import { isKnown } from "../../../shell/data";
import { grammar } from "../../../shell/options";
import { type Behaviour, unfamiliar } from "../../commands/behaviour";
import { hostOf } from "../../commands/hosts";
import { sendsLocalData } from "../network/sending";
import { type Programs, singleDash } from "../program";

const openssl: Behaviour = (call) => {
  unfamiliar(call);
  call.touch(call.options.values("-in"), call.has("-noout", "-pubout") ? "list" : "read", true);
  call.touch(call.options.values("-out"), "write");
  for (const { value } of call.options.values("-connect")) {
    call.contact(hostOf(value), true);
    if (call.stdin && !isKnown(call.stdin.value)) call.sent = call.stdin.origin;
  }
};

export const SECRETS: Programs = {
  security: {
    holds: {
      reveal_secret: ["find-generic-password|find-internet-password -w|-g", "dump-keychain|export"],
      change_secrets: "delete-*|remove-*|add-trusted-cert",
    },
    examples: { reveal_secret: ["security find-generic-password -s x -w"] },
  },
  "gpg gpg2": {
    holds: {
      reveal_secret: "--export-secret-keys|--export-secret-subkeys",
      change_secrets: "--delete-secret-keys|--delete-secret-key|--delete-secret-and-public-key",
    },
    examples: { change_secrets: ["gpg --delete-secret-keys me"], passes: ["gpg --list-keys"] },
  },
  vault: {
    verbs: "all",
    options: singleDash(),
    holds: {
      reveal_secret: "kv? get|read",
      change_secrets: "*? delete|destroy|put|write|revoke|disable|seal",
    },
    examples: { change_secrets: ["vault kv delete secret/db"], passes: ["vault status"] },
  },
  op: {
    verbs: "all",
    holds: { reveal_secret: ["read", "item? get|export"], change_secrets: "item|vault delete" },
  },
  bw: { verbs: "all", holds: { reveal_secret: "item? get|export" } },
  "pass gopass": { holds: { reveal_secret: "show", change_secrets: "rm|delete" } },
  "ssh-add": { holds: { change_secrets: "-D" } },
  "secret-tool": { holds: { reveal_secret: "lookup|search", change_secrets: "clear" } },
  certbot: { holds: { change_secrets: "delete|revoke" } },
  openssl: {
    options: singleDash("-in -out -inkey -connect"),
    behaviour: openssl,
    holds: { send_local_data: sendsLocalData },
  },
  "ssh-keygen": {
    options: grammar("-f -t -b -C -N -P -R -F"),
    behaviour: (call) =>
      call.touch(call.options.values("-f"), call.has("-l", "-y", "-F", "-R", "-e") ? "list" : "write"),
  },
};
