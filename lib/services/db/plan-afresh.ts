import { transaction, type Tx } from "./client";

/** The best index depends on how rare each value is, so a plan kept from another value must not be used. */
export function planAfresh<T>(read: (tx: Tx) => Promise<T>): Promise<T> {
  return transaction(async (tx) => {
    await tx.$executeRaw`SELECT set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true)`;
    return read(tx);
  });
}
