export async function register(): Promise<void> {
  if (process.env.NEXT_RUNTIME !== "nodejs") return;
  const { startBackgroundWork } = await import("@/lib/features/startup/background-work");
  const { api } = await import("@/app/api/v1/serve");
  const { webApp } = await import("@/lib/services/web-app");
  webApp().give({ api, shutDown: await startBackgroundWork() });
}
