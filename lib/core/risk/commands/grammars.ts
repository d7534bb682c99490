import { GUARDED } from "../../agents/all";
import { byName, setOf } from "../../shell/data";
import {
  DOCKER_OPTIONS,
  DOCKER_RUN_OPTIONS,
  KUBECTL_OPTIONS,
  SSH_OPTIONS,
} from "../../shell/launchers/remote";
import { type Grammar, grammar } from "../../shell/options";

const gnu = (valued = "", attached = ""): Grammar =>
  grammar(valued, { abbreviates: true, attached: setOf(attached) });
const singleDash = (valued = ""): Grammar => grammar(valued, { singleDash: true });
const interpreter = (valued: string, attached = ""): Grammar =>
  grammar(valued, { ordered: true, attached: setOf(attached) });

/** The options that take a value, by program. Only those that could be mistaken for an operand matter. */
const GRAMMARS = byName<Grammar>({
  "rm rmdir unlink tee": gnu(),
  "cp mv ln": gnu("-t --target-directory -S --suffix"),
  install: gnu("-t --target-directory -m --mode -o --owner -g --group"),
  "mkdir mkfifo": gnu("-m --mode"),
  touch: gnu("-d --date -t -r --reference"),
  truncate: gnu("-s --size -r --reference"),
  shred: gnu("-n --iterations -s --size"),
  "chmod chown chgrp": gnu("--reference --from"),
  setfacl: gnu("-m --modify -x --remove"),
  sed: gnu("-e --expression -f --file -l", "-i -I"),
  "awk mawk nawk": grammar("-F -v -f -i -e --file --include", { ordered: true }),
  "grep egrep fgrep zgrep": gnu(
    "-e --regexp -f --file -A -B -C -m -d -D --include --exclude --exclude-dir --max-count",
  ),
  "rg ag ack": grammar(
    "-e --regexp -f --file -A -B -C -m -g --glob -t --type -T -r --replace -j -M --max-depth --pre",
  ),
  "head tail": grammar("-n -c --lines --bytes"),
  cut: grammar("-d -f -c -b"),
  sort: gnu("-o --output -k -t -T -S"),
  "jq yq": grammar("-f --from-file --indent"),
  "base64 iconv shuf": grammar("-o --output -w -f -t -n"),
  tree: gnu("-o -L -P -I -H -T --filelimit --charset --sort --timefmt"),
  tar: gnu(
    "--use-compress-program -f --file -C --directory -T --files-from -X --exclude -I --to-command --checkpoint-action --strip-components",
  ),
  zip: grammar("-x -i -P"),
  unzip: grammar("-d -x -P"),
  patch: gnu("-i --input -p -d --directory -o --output"),
  rsync: grammar(
    "-e --rsh -f --filter --exclude --include --exclude-from --files-from --port --chmod --chown --link-dest --bwlimit",
  ),
  "scp sftp": grammar("-i -P -o -F -J -l -c -S -b"),
  "ssh autossh mosh ssh-copy-id": grammar(SSH_OPTIONS),
  "ssh-keygen": grammar("-f -t -b -C -N -P -R -F"),
  curl: grammar(`-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T
    --upload-file -o --output --output-dir -X --request -H --header -u --user -A --user-agent -e --referer -b --cookie
    -c --cookie-jar -x --proxy -m --max-time --connect-timeout -w --write-out -K --config --url --retry --retry-delay
    --cacert --cert -E --key -D --dump-header -r --range -C --resolve --connect-to --unix-socket --proto --limit-rate
    --max-redirs --oauth2-bearer --url-query --interface -U -z -Q --quote --mail-rcpt --mail-from`),
  wget: grammar(`-O --output-document -o -a -P --directory-prefix --post-data --post-file --body-data --body-file
    --method --header -U --user-agent -i --input-file -t --tries -T --timeout -e -l -w -A -R --user --password`),
  "http https xh": grammar("-a --auth -A -o --output --session --timeout -p --print --raw --verify --proxy"),
  "nc ncat netcat": grammar("-p -w -s -i -q -x -X -e -c --exec --sh-exec"),
  git: gnu(`-C -c --git-dir --work-tree --namespace -m --message -F --author --grep --format --pretty --date -S -G
    --source --exclude -e --exec --receive-pack --upload-pack --push-option -o --depth --tree-filter --index-filter --output`),
  gh: grammar(
    "-R --repo -X --method -t --title -b --body -f -F --field --raw-field -q --jq --json -H -s --state -S --search -l --label --input",
  ),
  "docker podman nerdctl docker-compose podman-compose": grammar(
    `${DOCKER_OPTIONS} ${DOCKER_RUN_OPTIONS} --format --filter --tail --since`.replace(
      /(?<=\s)-[fv](?=\s)/g,
      "",
    ),
  ),
  "kubectl oc": grammar(KUBECTL_OPTIONS),
  helm: grammar("-n --namespace --kube-context --kubeconfig -f --values --set --version"),
  aws: grammar(
    "--profile --region --output --query --endpoint-url --filters --exclude --include --name --value",
  ),
  gcloud: grammar("--project --zone --region --format --filter --account --configuration"),
  az: grammar("-n --name -g --resource-group --subscription -o --output --query"),
  "terraform tofu terragrunt packer": singleDash("-var -var-file -target -out"),
  "go find ffmpeg nginx pmset networksetup dscl sysadminctl vault nomad consul xcodebuild": singleDash(),
  "sqlite3 duckdb": singleDash("-cmd -c -s -init -separator"),
  systemctl: grammar("-t --type -p --property -H --host -M -n -o -s --signal --state"),
  "psql pgcli": grammar(
    "-c --command -d --dbname -h --host -p --port -U --username -f --file -v --set -o -F -P",
  ),
  "mysql mariadb mycli mysqladmin": grammar("-e --execute -h --host -u --user -P --port -D --database -S", {
    attached: setOf("-p"),
  }),
  "mongo mongosh": grammar("--eval --host --port -u --username -p --password -f --file"),
  "redis-cli valkey-cli keydb-cli": grammar("-h -p -a -u -n -s -r -i --user --pass --pattern"),
  "clickhouse-client clickhouse sqlcmd cqlsh cockroach snowsql trino influx usql cypher-shell": grammar(
    "-q --query -Q -e --execute -c --command -h --host -S -U -P -d -u -p",
  ),
  "npm pnpm yarn bun": grammar("-w --workspace --prefix --registry --tag --filter -C --cwd --location"),
  "pkill killall pgrep": grammar("-s --signal -u -U -g -G -P -t"),
  crontab: grammar("-u"),
  sendmail: grammar("-b -f"),
  ansible: grammar("-m --module-name -a --args -i -u -e -l"),
  openssl: singleDash("-in -out -inkey -connect"),
  wrangler: grammar("--command --file"),
  "http.server": grammar("-d --directory -b --bind"),
  "python pypy": interpreter("-c -m -W -X"),
  "node tsx ts-node": interpreter("-e --eval --print -r --require --import --loader --input-type"),
  perl: interpreter("-e -E -I", "-i -M -m -F -x -C -d"),
  ruby: interpreter("-e -I -r -C", "-i -F -x"),
  php: interpreter("-r -d -c -f"),
  ...Object.fromEntries(
    GUARDED.flatMap(({ program, valueFlags }) => (valueFlags ? [[program, grammar(valueFlags)]] : [])),
  ),
  "hermes countersign countersign.js": grammar("-p --profile --data --url --token --home --policy"),
});

const PLAIN = grammar();

export const grammarOf = (program: string): Grammar => GRAMMARS.get(program) ?? PLAIN;
