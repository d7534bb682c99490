/** Next loads a module once for routes and again for instrumentation, so shared state lives on the global. */
export function singleton<T>(name: string, create: () => T): T {
  const globals = globalThis as unknown as Record<symbol, T | undefined>;
  return (globals[Symbol.for(`countersign.${name}`)] ??= create());
}

/** Forgets a singleton and returns it, for closing. */
export function takeSingleton<T>(name: string): T | undefined {
  const globals = globalThis as unknown as Record<symbol, T | undefined>;
  const key = Symbol.for(`countersign.${name}`);
  const value = globals[key];
  delete globals[key];
  return value;
}
