// Service definitions that keep the host companion running. They name no token.

export interface Service {
  /** Tells apart the companions of several homes. Letters, digits and dashes. */
  name: string;
  command: string[];
  /** For a system-wide service, the account that runs Hermes. Without it, the service is the user's own. */
  user?: string;
}

/** systemd expands `%` everywhere, and `$` in the arguments but not in the program's path. */
function systemdWord(word: string, index: number): string {
  if (/^[\w./:=@+-]+$/.test(word)) return word;
  const escaped = word
    .replace(/["\\]/g, "\\$&")
    .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
      Buffer.from(character).toString("hex").replace(/../g, "\\x$&"),
    )
    .replace(index === 0 ? /%/g : /[%$]/g, "$&$&");
  return `"${escaped}"`;
}

export function systemdUnit({ command, user }: Service): string[] {
  return [
    "[Unit]",
    "Description=Countersign host companion",
    "[Service]",
    `ExecStart=${command.map(systemdWord).join(" ")}`,
    ...(user === undefined ? [] : [`User=${user}`]),
    "Restart=always",
    "RestartSec=5",
    "[Install]",
    `WantedBy=${user === undefined ? "default" : "multi-user"}.target`,
  ];
}

function plistString(text: string): string {
  const escaped = text.replace(/[&<>\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (each) => `&#${each.codePointAt(0)};`);
  return `<string>${escaped}</string>`;
}

export function launchdUnit({ name, command, user }: Service): string[] {
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0"><dict>',
    `  <key>Label</key>${plistString(name)}`,
    "  <key>ProgramArguments</key><array>",
    ...command.map((word) => `    ${plistString(word)}`),
    "  </array>",
    ...(user === undefined ? [] : [`  <key>UserName</key>${plistString(user)}`]),
    "  <key>KeepAlive</key><true/>",
    "</dict></plist>",
  ];
}
