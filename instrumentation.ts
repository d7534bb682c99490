export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME !== "nodejs") return;
  const { startBackgroundWork } = await import("@/lib/features/settings/background");
  // The launcher calls this before it stops the database.
  Object.assign(globalThis, { countersignShutdown: await startBackgroundWork() });
}
