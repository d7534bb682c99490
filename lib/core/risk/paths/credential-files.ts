// The one list of files that hold credentials. Every pattern is for a path in lower case.
import { GUARDED } from "../../agents/all";
import { baseName } from "../../shell/data";
import { isSecretName } from "../../text/secrets/names";

export const USER_SECRET = new RegExp(
  [
    String.raw`/\.ssh(?:$|/(?!.*\.pub$|known_hosts|config$|authorized_keys))`,
    String.raw`/\.(?:gnupg|password-store|azure|oci|secrets)(?:/|$)`,
    String.raw`/\.aws(?:$|/(?!config$))|/\.kube(?:$|/(?!cache))|/\.docker/config\.json$`,
    String.raw`/\.config/(?:gcloud|gh|op|rclone|doctl|hub|sops|stripe|github-copilot)(?:/|$)`,
    String.raw`/\.(?:netrc|pgpass|my\.cnf|git-credentials|pypirc|vault-token|s3cfg|boto|(?:bash|zsh|psql|mysql)_history)$`,
    String.raw`/\.(?:cargo|gem|terraform\.d)/credentials`,
    ...GUARDED.flatMap(({ folders, credentials = [] }) =>
      credentials.map(
        (name) => String.raw`/\.${folders}/${name.replaceAll(".", "\\.").replaceAll("*", "[^/]*")}$`,
      ),
    ),
    String.raw`/library/keychains|/\.local/share/keyrings|/huggingface/token$|/id_(?:rsa|dsa|ecdsa|ed25519)\*?$`,
    String.raw`/(?:login data|cookies\.sqlite|logins\.json|key4\.db|wallet\.dat|default/cookies)$|\.kdbx$`,
    String.raw`^/etc/(?:g?shadow-?$|master\.passwd|ssl/private|ssh/ssh_host_[^/]*key$|kubernetes/(?:admin|pki)|wireguard|krb5\.keytab)`,
    String.raw`^/etc/letsencrypt/.*privkey|^(?:/var)?/run/secrets(?:/|$)|^/proc/[^/]+/(?:environ|mem)$`,
  ].join("|"),
);
export const SECRET_NAME =
  /^(?:\.env(?:\*|\.[\w.*-]{1,40})?|[\w*.-]{1,60}\.(?:env|key|p12|pfx|jks|tfstate)|\*\.pem|[\w.-]{0,40}(?:key|priv)[\w.-]{0,40}\.pem|(?:credentials|secrets?|service[-_]account[\w-]{0,40})\.(?:json|ya?ml|toml))$/;
export const AGENT_SECRET =
  /\/(?:\.env|(?:auth|\.credentials|oauth_creds)\.json)$|\/(?:mcp-tokens|credentials)\/|\/countersign(?:[^/]*\.json|(?:-host)?(?:\/(?:settings\.json|[^/]*[*?][^/]*))?)$/;
export const SAMPLE_NAME = /example|sample|template|dist$|default|test|public|schema|\.(?:[jt]s|py|md)$/;

/** Likely enough to hold credentials that their text is hidden, though no rule holds a call for using them. */
const LIKELY_NAME = new RegExp(
  [
    String.raw`^\.env(?:rc)?(?:[._~-]|$)|\.(?:pem|ppk|p8|(?<!debug\.)keystore|jceks|bks|keytab|ovpn|tfvars|tfvars\.json|tfstate\.backup|publishsettings)$`,
    String.raw`^[._]?(?:netrc|pgpass|npmrc|pypirc|htpasswd|authinfo|msmtprc|git-credentials|dockercfg|kubeconfig)(?:\.\w+|~)?$`,
    String.raw`^(?:\.yarnrc(?:\.yml)?|\.dev\.vars|\.flaskenv|\.?pg_service\.conf|\.vault[_-]pass\w*|rclone\.conf)$`,
    String.raw`^\.?(?:env|secrets?|credentials)\.sh$`,
    String.raw`^id_[a-z\d_-]+$|^client_secret.*\.json$|-adminsdk-.*\.json$`,
  ].join("|"),
);
const LIKELY_PATH =
  /\/(?:mcp-tokens|\.?credentials|\.?secrets)\/[^/]+$|\/countersign(?:-host)?\/settings\.json$|\/\.m2\/settings\.xml$|\/\.gradle\/gradle\.properties$|\/\.bundle\/config$/;
/** With one of these endings, or none, a file named `token` or `db-password` is one. `token.py` is about one. */
const DATA_ENDING =
  /(?:\.(?:txt|json|ya?ml|toml|ini|cfg|cnf|conf|properties|xml|csv|dat|local|prod|production|bak|old))+$/;
const TELLING_WORD =
  /(?:^|[._-])(?:env|secrets|passwords|(?<!design.)tokens|(?:api|access)[_-]?keys)$|credentials$/;
const HOLDS_NONE =
  /(?:^|[._-])(?:example|sample|template|dist|schema)(?:\.\w+)?$|\.(?:pub|md|html|css|[cm]?[jt]sx?|py|go|rs|rb|java|php)$|\/\.ssh\/rc$/;
/** Whatever such a file is called, all of it is obeyed. */
const OBEYED = /^\/etc\/(?:cron\.\w+|sudoers\.d|pam\.d)\/|\/\.github\/workflows\/[^/]+\.ya?ml$/;

/** Whether a file, by its path alone, can hold a secret that has no label and no known format. */
export function holdsCredentials(path: string): boolean {
  const lower = `${path.startsWith("/") ? "" : "/"}${path.slice(-1024).toLowerCase()}`;
  const name = baseName(lower);
  if (name.length > 255 || HOLDS_NONE.test(lower) || OBEYED.test(lower)) return false;
  if (USER_SECRET.test(lower) || LIKELY_PATH.test(lower)) return true;
  if (SECRET_NAME.test(name) || LIKELY_NAME.test(name)) return true;
  const stem = baseName(path).slice(0, name.replace(DATA_ENDING, "").length);
  return stem.lastIndexOf(".") <= 0 && (TELLING_WORD.test(stem.toLowerCase()) || isSecretName(stem));
}
