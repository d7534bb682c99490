// Extended attributes, among which Linux keeps a file's ACL. No call here follows a link.
import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import { orUndefined } from "../files";

/** Values in base64, by name. */
export type Attributes = Record<string, string>;

/** The system gives these out itself, and may not let a user set them. */
const PRIVILEGED = /^(?:security|trusted|com\.apple)\./;

/** Undefined where it has no build for the platform. */
const xattr: typeof import("@napi-rs/xattr") | undefined = orUndefined(() =>
  createRequire(import.meta.url)("@napi-rs/xattr"),
);

/** The library takes only names that are text. */
export const canKeepAttributes = (path: Buffer): boolean => xattr !== undefined && isUtf8(path);

/** None if the file system keeps none, or the file has gone. */
function namesAt(path: Buffer): string[] {
  return (canKeepAttributes(path) && orUndefined(() => xattr!.listAttributesSync(path.toString()))) || [];
}

export function readAttributes(path: Buffer): Attributes {
  const values = namesAt(path).map((name) => [name, xattr!.getAttributeSync(path.toString(), name)] as const);
  return Object.fromEntries(
    values.flatMap(([name, value]) => (value ? [[name, value.toString("base64")]] : [])),
  );
}

/** Undefined for none, which is by far the most common. */
export function attributesIfAny(path: Buffer): Attributes | undefined {
  const attributes = orUndefined(() => readAttributes(path)) ?? {};
  return Object.keys(attributes).length > 0 ? attributes : undefined;
}

/** For a new file, which may have inherited an ACL from its folder. */
export function writeAttributes(path: Buffer, attributes: Attributes): void {
  for (const name of namesAt(path))
    if (name.startsWith("system.posix_acl_") && !(name in attributes))
      xattr!.removeAttributeSync(path.toString(), name);
  // An ACL goes last, since it may take away the right to set the others.
  for (const name of Object.keys(attributes).sort().reverse()) {
    try {
      xattr!.setAttributeSync(path.toString(), name, Buffer.from(attributes[name]!, "base64"));
    } catch (error) {
      if (!PRIVILEGED.test(name)) throw error;
    }
  }
}
