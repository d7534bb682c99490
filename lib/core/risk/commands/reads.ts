/**
 * Commands that change nothing, as patterns (see patterns.ts). Programs that read the files they are given
 * are in behaviours/, because which files matters.
 */
export const READS: string[] = [
  `cd|pushd|popd|pwd|true|false|:|test|[|sleep|wait|exit|return|break|continue|shift|export|local|declare|typeset|
   readonly|unset|set|shopt|read|mapfile|readarray|getopts|let|type|hash|jobs|dirs|umask|ulimit|help|which|whereis|
   whatis|apropos|man|whoami|id|groups|uname|arch|nproc|uptime|free|df|ps|pstree|top|htop|w|who|last|lastlog|users|tty|
   cal|seq|yes|expr|bc|tr|basename|dirname|realpath|readlink|locale|getconf|getent|lsblk|blkid|findmnt|lscpu|lsusb|
   lspci|lsmod|lsb_release|netstat|vmstat|iostat|sw_vers|ldd|locate|mdfind|tput|clear|uuidgen|numfmt|factor|getfacl|
   lsattr|lvs|vgs|pvs|dig|host|nslookup|whois|ping|traceroute|apt-cache|dpkg-query|iptables-save|getenforce`,
  "command -v|-V",
  "date $ !-s|--set",
  "date +* !-s|--set",
  "hostname|mount|history|alias $ !-a|-c|-d|-w|-F",
  "ss !-K|--kill",
  "dmesg !-c|-C|--clear",
  "journalctl !--vacuum-time|--vacuum-size|--vacuum-files|--rotate|--flush",
  "kill -l|-L|-0",
  "crontab|fdisk|parted|sudo|iptables|ip6tables -l|--list|-L|-S",
  "ip a|addr|address|r|route|l|link|neigh show|list? $",
  `git status|log|diff|show|blame|annotate|grep|shortlog|describe|rev-parse|rev-list|ls-files|ls-tree|ls-remote|
   cat-file|merge-base|name-rev|for-each-ref|show-ref|show-branch|count-objects|check-ignore|diff-tree|range-diff|
   cherry|whatchanged|help|version !-c|--output|--ext-diff|-O|--open-files-in-pager|--exec-path|--upload-pack`,
  "git branch|tag|remote|reflog $ !-c|--set-upstream-to|-u|--unset-upstream|--edit-description|-m|-M",
  "git branch|tag -l|--list|--contains|--merged|--no-merged !-c|-d|-D|--delete",
  "git stash|worktree|reflog|remote|submodule|notes list|show|status|get-url !-c",
  "git config -l|--list|--get|--get-all|--get-regexp",
  "git config *.* $ !--unset|--unset-all|--remove-section|-e|--edit",
  "gh|glab * list|view|status|diff|checks",
  "gh search|status",
  "docker|podman|nerdctl ps|images|logs|inspect|info|version|stats|top|port|diff|history|events|search",
  "docker|podman|nerdctl container|image|volume|network|context|system|compose|service|node ls|list|ps|inspect|logs|df|info|show|config|top",
  "docker-compose ps|logs|config|top|images|version",
  "kubectl|oc get|describe|logs|top|explain|version|api-resources|api-versions|cluster-info|diff|events",
  "kubectl|oc auth|config|rollout can-i|whoami|view|current-context|get-contexts|status|history",
  "helm list|ls|status|history|get|show|search|lint|version",
  "terraform|tofu validate|show|output|version|providers|graph",
  "terraform|tofu state|workspace list|show",
  "terraform|tofu fmt -check",
  "aws * describe-*|list-*|ls|get-caller-identity",
  "gcloud|az|doctl * *? *? list|describe|show",
  "systemctl status|show|cat|list-*|is-*",
  "service * status",
  "npm|pnpm|yarn ls|list|view|info|outdated|why|explain|whoami|root|prefix|search",
  "pip|conda|brew|gem|apt|snap list|show|info|freeze|check|search|outdated",
  "go version|doc|list",
  "redis-cli|valkey-cli get|mget|keys|scan|info|ping|ttl|type|exists|dbsize|hget|hgetall|llen|lrange|smembers|zrange",
  "hermes|countersign status|version|check|review|staged",
];
