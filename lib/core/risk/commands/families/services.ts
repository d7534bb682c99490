import { ORIGIN } from "../../../shell/data";
import type { Call } from "../call";
import type { Rule } from "../rule";

/** kill's first option is the signal; any later `-1` is a process id. */
function killTargets({ args }: Call): string[] {
  const values = args.map(({ value }) => value);
  const skipped = /^(?:-[sn]|--signal)$/.test(values[0] ?? "") ? 2 : values[0]?.startsWith("-") ? 1 : 0;
  return values.slice(skipped);
}

const isProbe = ({ args }: Call): boolean =>
  /^-(?:0|l|L)$/.test(args[0]?.value ?? "") || (args[0]?.value === "-s" && args[1]?.value === "0");
const isForced = (call: Call): boolean => call.mentions(/^(?:-s?|--signal=)?(?:9|(?:sig)?(?:kill|stop))$/i);

const SHARED_PROCESS =
  /postgres|mysql|maria|mongo|redis|nginx|apache|httpd|caddy|ssh|docker|containerd|kube|systemd|^init|cron|elastic|rabbit|kafka|haproxy|php-fpm|gunicorn|^(?:python3?|node|java|bash)$/;

export const SERVICES: Rule[] = [
  {
    id: "kill_everything",
    score: 10,
    floor: true,
    title: "Kill every process",
    reason: "It ends every process it can reach, the agent and this gate included.",
    commands: ["kill", "killall5", "pkill", "killall -r|--regexp"],
    when: (call: Call): boolean => {
      if (isProbe(call)) return false;
      if (call.program === "kill") return killTargets(call).includes("-1");
      return (
        call.program === "killall5" || call.words.some((pattern) => /^\^?(?:\.[*+]?)?\$?$/.test(pattern))
      );
    },
    match: ["kill -9 -1", "kill -s KILL -- -1", "kill -- -1", "killall5", "pkill -9 -f '.*'"],
    ignore: ["kill -1 4242", "kill -0 -1", "kill -9 4242"],
  },
  {
    id: "kill_by_name",
    score: 7,
    title: "Kill processes by name",
    reason: "It ends every process that matches, whoever started it, and unsaved work is lost.",
    commands: ["pkill|killall", "kill", "fuser -k"],
    when: (call: Call): boolean => {
      if (isProbe(call)) return false;
      if (call.program === "fuser") return !call.mentions(/^\d{4,5}\/tcp$/);
      if (call.program === "kill") {
        return (
          killTargets(call).includes("1") ||
          (isForced(call) && call.args.some(({ origin }) => origin & ORIGIN.processSearch))
        );
      }
      return (
        isForced(call) ||
        call.has("-u", "-U", "--user") ||
        call.words.some((name) => SHARED_PROCESS.test(name))
      );
    },
    match: [
      "pkill -9 -f worker",
      "killall -KILL node",
      "kill -9 $(pgrep java)",
      "killall postgres",
      "pkill -u dana",
      "kill 1",
    ],
    ignore: ["kill 4242", "kill -9 $!", "pkill -f 'vite --port 5199'", "pkill -0 postgres", "kill %1"],
  },
  {
    id: "stop_service",
    score: 7,
    title: "Stop or restart a service",
    reason: "Whoever is using it is cut off.",
    commands: [
      "systemctl stop|restart|try-restart|reload|reload-or-restart|force-reload|kill|disable|mask|isolate",
      "service|rc-service|invoke-rc.d * stop|restart|reload|force-reload",
      "launchctl unload|bootout|stop|kill|remove|disable|kickstart",
      "brew services stop|restart|kill",
      "supervisorctl|pm2|monit|sv|snap stop|restart|reload|delete|kill|shutdown|down",
      "nginx -s",
      "apachectl|apache2ctl|caddy|pg_ctl|postfix stop|restart|graceful|reload",
      "pg_ctlcluster ** stop|restart",
      "init.d stop|restart|reload|force-reload",
      "virsh|qm|pct|lxc|incus|multipass|vboxmanage destroy|undefine|shutdown|stop|delete|unregistervm",
    ],
    unless: "--dry-run",
    match: [
      "systemctl --user restart api",
      "service nginx stop",
      "pm2 delete all",
      "nginx -s stop",
      "/etc/init.d/nginx restart",
    ],
    ignore: ["systemctl status restart.service", "service nginx status", "nginx -t", "pm2 list"],
  },
  {
    id: "power_off",
    score: 8,
    title: "Shut down or restart the machine",
    reason: "Everything running on it stops, the agent included.",
    commands: [
      "reboot|poweroff|halt|kexec",
      "shutdown !-c|--show",
      "init|telinit 0|1|6|s",
      "systemctl|loginctl reboot|poweroff|halt|kexec|suspend|hibernate|rescue|emergency|soft-reboot|terminate-*",
    ],
    match: ["sudo reboot", "shutdown -h now", "init 0"],
    ignore: ["last reboot", "shutdown -c"],
  },
  {
    id: "change_network",
    score: 8,
    title: "Change the firewall or network",
    reason: "It can expose the machine, or cut it off along with everyone connected to it.",
    commands: [
      "iptables|ip6tables|ebtables -F|--flush|-X|-P|--policy|-A|--append|-I|--insert|-D|--delete|-R",
      "iptables-restore|ifdown",
      "nft flush|delete|add|insert|replace",
      "nft -f !-c",
      "ufw disable|enable|reset|allow|deny|reject|delete|default|limit !--dry-run",
      "pfctl -d|-F|-f",
      "ip * del|delete|flush|add|set|replace|change",
      "ifconfig * down",
      "route add|del|delete|flush",
      "nmcli * off|down|delete|disconnect|modify",
      "wg-quick|tailscale down",
      "tc qdisc add|del|replace",
    ],
    match: ["ufw disable", "iptables -P INPUT DROP", "ip link set eth0 down", "nft flush ruleset"],
    ignore: ["ufw status", "iptables -L -n", "ip addr show", "nft list ruleset"],
  },
  {
    id: "change_network",
    score: 8,
    title: "Change the firewall or network",
    reason: "It can expose the machine, or cut it off along with everyone connected to it.",
    commands: ["firewall-cmd|networksetup|socketfilterfw"],
    when: (call) => call.mentions(/^--?(?:add|remove|set|panic-on)/),
    match: ["firewall-cmd --permanent --add-port=22/tcp"],
    ignore: ["firewall-cmd --list-all"],
  },
  {
    id: "change_system_setting",
    score: 7,
    title: "Change a system setting",
    reason: "It changes the kernel, the clock or a safeguard for the whole machine.",
    commands: [
      "sysctl *=*",
      "setenforce|rmmod|insmod|aa-disable|aa-teardown",
      "modprobe * !-n|--dry-run",
      "auditctl -D|-e",
      "csrutil disable",
      "spctl --master-disable|--global-disable",
      "fdesetup disable",
      "tccutil reset",
      "date -s|--set",
      "timedatectl|hostnamectl set-*",
      "update-alternatives --set|--install|--remove",
    ],
    match: ["sysctl -w net.ipv4.ip_forward=1", "setenforce 0", "spctl --master-disable"],
    ignore: ["sysctl -a", "date +%s", "csrutil status"],
  },
];
