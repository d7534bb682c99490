import { expect, it, onTestFinished, vi } from "vitest";
import { runUntilStopped } from "./lifetime";

it("stops when told, even while the start waits on a database that never answers", async () => {
  vi.useFakeTimers();
  const listeners = vi.spyOn(process, "on").mockReturnValue(process);
  const exit = vi.spyOn(process, "exit").mockReturnValue(undefined as never);
  onTestFinished(() => void vi.restoreAllMocks().useRealTimers());
  const cleanUp = vi.fn();
  void runUntilStopped(({ atExit }) => new Promise(() => atExit(cleanUp)));

  await vi.advanceTimersByTimeAsync(60_000);
  expect(exit).not.toHaveBeenCalled();
  listeners.mock.calls.find(([signal]) => signal === "SIGTERM")![1]();
  await vi.advanceTimersByTimeAsync(15_000);
  expect(cleanUp).toHaveBeenCalledOnce();
  expect(exit).toHaveBeenCalledWith(0);
});
