import type { Call } from "../../commands/call";
import { ALWAYS, gnu, type Programs, singleDash } from "../program";

const setsFirewall = (call: Call): boolean => call.mentions(/^--?(?:add|remove|set|panic-on)/);

export const SYSTEM: Programs = {
  [`whoami id groups uname arch nproc uptime free df pstree top htop w who last lastlog users tty locale getconf getent
    lsblk blkid findmnt lscpu lsusb lspci lsmod lsb_release netstat vmstat iostat sw_vers ldd locate mdfind getfacl lsattr
    lvs vgs pvs iptables-save getenforce`]: { reads: ALWAYS },
  hostname: { reads: "$ !-F" },
  ss: { reads: "!-K|--kill" },
  dmesg: { reads: "!-c|-C|--clear" },
  journalctl: {
    reads: "!--vacuum-time|--vacuum-size|--vacuum-files|--rotate|--flush",
    holds: { delete_backups: "--vacuum-time|--vacuum-size|--vacuum-files" },
    examples: { delete_backups: ["journalctl --vacuum-time=1s"] },
  },

  "reboot poweroff halt kexec": { holds: { power_off: ALWAYS }, examples: { power_off: ["sudo reboot"] } },
  shutdown: {
    holds: { power_off: "!-c|--show" },
    examples: { power_off: ["shutdown -h now"], passes: ["shutdown -c"] },
  },
  "init telinit": { help: "", holds: { power_off: "0|1|6|s" }, examples: { power_off: ["init 0"] } },

  "useradd adduser userdel deluser usermod groupdel delgroup groupmod gpasswd chpasswd chsh vipw newusers sysadminctl dseditgroup":
    {
      holds: { manage_users: ALWAYS },
      examples: { manage_users: ["userdel -r dana", "sudo usermod -aG sudo dana", "echo a:b | chpasswd"] },
    },
  passwd: { holds: { manage_users: "!-S|--status" }, examples: { passes: ["passwd -S dana"] } },
  chage: { holds: { manage_users: "!-l|--list" } },
  visudo: { holds: { manage_users: "!-c|--check" }, examples: { passes: ["visudo -c"] } },
  dscl: {
    options: singleDash(),
    holds: { manage_users: "-create|-delete|-passwd|-append" },
    examples: { manage_users: ["dscl . -delete /Users/dana"], passes: ["dscl . -list /Users"] },
  },

  "iptables ip6tables ebtables": {
    reads: "-l|--list|-L|-S",
    holds: { change_network: "-F|--flush|-X|-P|--policy|-A|--append|-I|--insert|-D|--delete|-R" },
    examples: { change_network: ["iptables -P INPUT DROP"], passes: ["iptables -L -n"] },
  },
  "iptables-restore ifdown": { holds: { change_network: ALWAYS } },
  nft: {
    holds: { change_network: ["flush|delete|add|insert|replace", "-f !-c"] },
    examples: { change_network: ["nft flush ruleset"], passes: ["nft list ruleset"] },
  },
  ufw: {
    holds: { change_network: "disable|enable|reset|allow|deny|reject|delete|default|limit !--dry-run" },
    examples: { change_network: ["ufw disable"], passes: ["ufw status"] },
  },
  pfctl: { holds: { change_network: "-d|-F|-f" } },
  "firewall-cmd socketfilterfw": {
    holds: { change_network: setsFirewall },
    examples: {
      change_network: ["firewall-cmd --permanent --add-port=22/tcp"],
      passes: ["firewall-cmd --list-all"],
    },
  },
  networksetup: { options: singleDash(), holds: { change_network: setsFirewall } },
  ip: {
    help: "",
    reads: "a|addr|address|r|route|l|link|neigh show|list? $",
    holds: { change_network: "* del|delete|flush|add|set|replace|change" },
    examples: { change_network: ["ip link set eth0 down"], passes: ["ip addr show"] },
  },
  ifconfig: { holds: { change_network: "* down" } },
  route: { holds: { change_network: "add|del|delete|flush" } },
  nmcli: { holds: { change_network: "* off|down|delete|disconnect|modify" } },
  "wg-quick": { holds: { change_network: "down" } },
  tc: { holds: { change_network: "qdisc add|del|replace" } },

  date: {
    options: gnu("-d --date -f --file -r --reference -s --set", "-I"),
    reads: ["$ !-s|--set", "+* !-s|--set"],
    holds: { change_system_setting: "-s|--set" },
    examples: { passes: ["date -Iseconds", "date -d yesterday", "date +%s"] },
  },
  sysctl: {
    holds: { change_system_setting: "*=*" },
    examples: { change_system_setting: ["sysctl -w net.ipv4.ip_forward=1"], passes: ["sysctl -a"] },
  },
  "setenforce rmmod insmod aa-disable aa-teardown": {
    holds: { change_system_setting: ALWAYS },
    examples: { change_system_setting: ["setenforce 0"] },
  },
  modprobe: { holds: { change_system_setting: "* !-n|--dry-run" } },
  auditctl: { holds: { change_system_setting: "-D|-e" } },
  "csrutil fdesetup": {
    holds: { change_system_setting: "disable" },
    examples: { passes: ["csrutil status"] },
  },
  spctl: {
    holds: { change_system_setting: "--master-disable|--global-disable" },
    examples: { change_system_setting: ["spctl --master-disable"] },
  },
  tccutil: { holds: { change_system_setting: "reset" } },
  "timedatectl hostnamectl": { holds: { change_system_setting: "set-*" } },
  "update-alternatives": { holds: { change_system_setting: "--set|--install|--remove" } },
  "ffmpeg pmset xcodebuild": { options: singleDash() },
};
