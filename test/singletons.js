/** All that a console keeps in memory about its database is a `singleton`. This forgets them, as a restart does. */
export function forgetSingletons() {
  for (const key of Object.getOwnPropertySymbols(globalThis))
    if (key.description?.startsWith("countersign.")) Reflect.deleteProperty(globalThis, key);
}
