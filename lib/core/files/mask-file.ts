import { maskSplitSecrets } from "../hermes/config-mask";
import { secretsInFile } from "../risk/file-secrets";
import { holdsCredentials } from "../risk/paths/credential-files";
import { judgeScript } from "../risk/script";
import { isScript } from "../scan";
import { ANYWHERE } from "../scan/commands";
import { scriptLanguage } from "../scan/languages";
import { applyEdits, type Edit } from "../text/edits";
import { maskEdits, withCopies } from "../text/mask";

/** In a script, nothing is masked that would hide what the script does. */
function masksOf(path: string, text: string): Edit[] {
  const mayRun = isScript(path, text);
  const language = mayRun ? scriptLanguage(path, text) : undefined;
  if (language && language !== "perl" && language !== "ruby" && !holdsCredentials(path))
    return judgeScript(text, language, ANYWHERE).masks;
  const dialect = mayRun ? "script" : holdsCredentials(path) ? undefined : "text";
  return maskEdits(withCopies(text, secretsInFile(path, text, { dialect })));
}

/** The exact text but for its secrets. A mask keeps the line breaks that it covers, so findings keep their lines. */
export function maskFile(path: string, source: string): string {
  const text = /(^|\/)config\.yaml$/.test(path) ? maskSplitSecrets(source) : source;
  const keepingLines = (mask: Edit): Edit => ({
    ...mask,
    text: mask.text + text.slice(mask.start, mask.end).replace(/[^\r\n]+/g, ""),
  });
  return applyEdits(text, masksOf(path, text).map(keepingLines));
}
