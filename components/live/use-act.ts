import { useMutation, useQueryClient } from "@tanstack/react-query";
import type { Attempt } from "@/app/_server/attempt";

export interface Act<Args extends unknown[], T> {
  run: (...args: Args) => void;
  reset: () => void;
  pending: boolean;
  /** Of the latest run. */
  args: Args | undefined;
  value: T | undefined;
  error: string | undefined;
}

const NO_ANSWER = "The console did not answer, so this may not have gone through. Check, then try again.";

/** Calls a server action, then reads the page's data again, whether it went through or not. */
export function useAct<Args extends unknown[], T>(
  action: (...args: Args) => Promise<Attempt<T>>,
  onDone?: (value: T) => void,
): Act<Args, T> {
  const queries = useQueryClient();
  const mutation = useMutation({
    async mutationFn(args: Args) {
      const attempt = await action(...args).catch(() => undefined);
      const reread = queries.invalidateQueries();
      if (!attempt?.ok) throw new Error(attempt?.message ?? NO_ANSWER);
      await reread;
      return attempt.value;
    },
    onSuccess: (value) => onDone?.(value),
  });
  const { mutate, reset, isPending: pending, variables: args, data: value, error } = mutation;
  return { run: (...args) => mutate(args), reset, pending, args, value, error: error?.message };
}
