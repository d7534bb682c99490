import { ORIGIN } from "../../../shell/data";
import { type Behaviour, looksAt, printing, transparent, unfamiliar } from "../../commands/behaviour";
import { ALWAYS, type Programs } from "../program";

const environment: Behaviour = (call) => {
  transparent(call);
  call.reads = true;
  if (!call.step.launches && call.operands.every(({ value }) => /key|token|secret|pass/i.test(value)))
    call.origin |= ORIGIN.localData | ORIGIN.secret;
};

export const SHELL: Programs = {
  [`popd pwd true false : sleep wait exit return break continue shift unset set shopt read mapfile readarray getopts let
    type hash jobs dirs umask ulimit help which whereis whatis apropos cal seq yes expr bc tr basename dirname tput
    clear uuidgen numfmt factor`]: { reads: ALWAYS },
  "cd pushd test [ realpath readlink": { behaviour: looksAt, reads: ALWAYS },
  "export local declare readonly typeset": { behaviour() {}, reads: ALWAYS },
  alias: { reads: "$" },
  history: { reads: "$ !-a|-c|-d|-w", holds: { delete_backups: "-c" } },
  "echo printf": {
    behaviour(call) {
      call.touch(
        call.args.filter(({ value }) => value.endsWith("*") && value.includes("/") && !value.includes(" ")),
        "list",
      );
      call.reads = true;
    },
    holds: {
      print_secret: ({ args, step }) =>
        !step.frame.captured && args.some(({ origin }) => origin & ORIGIN.secret),
    },
    examples: {
      print_secret: ['echo "$(cat .env)"', "keys=$(grep KEY .env); printf %s $keys"],
      passes: ["echo $(printenv PATH)", "echo $(grep -c KEY .env)"],
    },
  },
  "env printenv": { behaviour: environment },
  "source .": {
    behaviour(call) {
      const [file] = call.operands;
      if (!file) return;
      call.touch([file], "read", true);
      // The network would choose which file runs.
      if (!file.contents && file.origin & ORIGIN.download)
        call.inspector.machine.observer.problem("runs_downloaded_file", call.step.range, file.origin);
    },
  },
  "builtin exec time timeout nice ionice stdbuf nohup setsid busybox watch xargs parallel eval trap": {
    behaviour: transparent,
  },
  command: { behaviour: transparent, reads: "-v|-V" },
  "sudo doas": {
    behaviour: transparent,
    reads: "-l|--list",
    holds: {
      sudo_password: "-S|--stdin",
      install_as_root: ({ step }) =>
        /\b(?:pip3?|make) (?:un)?install\b/.test(
          step.words
            .slice(0, 8)
            .map(({ value }) => value.slice(0, 64))
            .join(" "),
        ),
    },
    examples: {
      sudo_password: ["echo guess | sudo -S ls"],
      install_as_root: ["sudo pip3 install x", "sudo make install"],
    },
  },
  "sh bash zsh dash ksh": {
    behaviour(call) {
      unfamiliar(call);
      call.reads = call.step.launches && call.operands.length === 0;
    },
  },
  "pyenv rbenv nodenv goenv jenv direnv fnm mise opam starship zoxide docker-machine": {
    printsShellSetup: true,
  },
  "ssh-agent dircolors": { behaviour: printing(ORIGIN.shellSetup) },
};
