const READ_BY_CONSOLE =
  /^(?:DATABASE_URL|PG(?:HOST|PORT|USER|PASSWORD|PASSFILE|DATABASE|SSLMODE)|(?:COUNTERSIGN|WHATSAPP|OTEL)_\w+)$/;
/** Those that `start` sets itself, and those of other commands. */
const NOT_SETTINGS =
  /^COUNTERSIGN_(?:PUBLIC_URL|DATA|CONNECTORS|DEMO|STORAGE|OPERATOR_TOKEN|TOKEN|DEBUG|COMPANION\w*)$/;

/** Whether an environment variable is one of the console's settings. */
export function isConsoleVariable(name: string): boolean {
  return READ_BY_CONSOLE.test(name) && !NOT_SETTINGS.test(name);
}
