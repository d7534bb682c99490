/** Starts the idempotency key of each action that a dispatch proposes, which no other dispatch may take. */
export const DISPATCH_KEY = "dispatch ";
