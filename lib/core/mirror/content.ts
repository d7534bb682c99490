import { isPair, isScalar, visit } from "yaml";
import { maskFile } from "../files/mask-file";
import { parseAtAnyDepth } from "../hermes/config-dialect";
import { holdsCredentials } from "../risk/paths/credential-files";
import { decodeTextFile } from "../text/decode";
import { applyEdits, type Edit } from "../text/edits";
import { MASK } from "../text/mask";
import { isSecretName } from "../text/secrets/names";
import { isPlaceholder } from "../text/secrets/values";

/** Settings whose values are handed to another program, under names that say nothing. */
const HANDED_ON = /(?:^|[_-])(?:env|environment|headers?|args|keys?|secrets|passwords)$/i;
/** A long run of letters with digits among them, or a UUID. */
const OPAQUE = /[A-Za-z\d]{20,}|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi;
const QUERY = /(?<=[?&][\w.-]{1,60}=)(?!\$\{)[^\s&"'#,\]}]+/g;

function standIn(why: string): Buffer {
  return Buffer.from(`Countersign did not mirror this content: ${why}.\n`);
}

/** Stricter than a diff's masking, since a pushed secret cannot be taken back. Undefined if it does not parse. */
function withoutSecretSettings(text: string): string | undefined {
  const document = parseAtAnyDepth(text, { uniqueKeys: false });
  if (document.errors.length > 0) return undefined;
  const isUnderSecret = (ancestors: readonly unknown[]): boolean =>
    ancestors.some((each) => {
      const name = isPair(each) && isScalar(each.key) ? String(each.key.value) : "";
      return HANDED_ON.test(name) || isSecretName(name);
    });
  const edits: Edit[] = [];
  visit(document, {
    Scalar(key, { range, value, anchor }, ancestors) {
      if (key === "key" || !range || isPlaceholder(String(value))) return;
      // An alias can carry an anchored value to any setting.
      if (!anchor && !isUnderSecret(ancestors)) return;
      const end = range[0] + text.slice(range[0], range[1]).trimEnd().length;
      edits.push({ start: range[0], end, text: `"${MASK}"` });
    },
  });
  return applyEdits(text, edits)
    .replace(QUERY, MASK)
    .replace(OPAQUE, (run) => (/\d/.test(run) ? MASK : run));
}

function textOf(bytes: Uint8Array): string | undefined {
  try {
    const text = decodeTextFile(bytes);
    return text.includes("\0") ? undefined : text;
  } catch {
    return undefined;
  }
}

/** A file as git may hold it: its exact bytes if it has no secret, else masked, else a line that says why not. */
export function mirroredContent(path: string, bytes: Uint8Array | undefined): Uint8Array {
  if (!bytes) return standIn("the host has not sent it, or it is over 1 MiB");
  const text = textOf(bytes);
  if (text === undefined) return standIn("it is not text, so it cannot be masked");
  if (holdsCredentials(path)) return standIn("its name says that it holds credentials");
  const settled = path === "config.yaml" ? withoutSecretSettings(text) : text;
  if (settled === undefined) return standIn("it is not valid YAML, so it cannot be masked");
  const masked = maskFile(path, settled);
  return masked === text ? bytes : Buffer.from(masked);
}
