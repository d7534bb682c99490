/**
 * `{ ...base, ...more }`, for code that calls wait on. In Node 20 an object that starts with a spread and gains keys
 * gets a shape of its own each time, which makes it slow to build and slow to read. Not for keys from outside.
 */
export function merged<Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return Object.assign({}, base, more);
}
