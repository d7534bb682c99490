import { byName } from "../../../shell/data";

/** The names of a language's functions, as patterns. */
export interface Vocabulary {
  runs: string;
  removes: string;
  removesTree?: string;
  /** They take the path first, and a mode after it if they are `open`. */
  writes?: string;
  reads?: string;
  /** What is skipped besides strings. */
  skips?: string;
  /** Backticks run a command. */
  ticks?: boolean;
}

const HASH_COMMENT = "(?<![$\\w])#(?!\\{)[^\\n]*";
const HEREDOC = "<<<?[~-]?[\"']?(?<end>[A-Z_]{1,32})[^\\n]*\\n[^]{0,8000}?^\\s*\\k<end>";
const SLASH_COMMENT = "//[^\\n]*";
const PATTERN =
  "(?<=(?:[=~(,;{!&|]|^|\\b(?:if|unless|and|or|split|grep|when|while))\\s{0,4})/(?:\\\\.|[^/\\n\\\\]){1,500}/";
/** With the `e` flag the replacement is code, and is not skipped. */
const SUBSTITUTION =
  "(?<![$@%\\w])(?:(?:s|tr|y)(?<mark>[/|#!,:@])(?:(?:\\\\.|(?!\\k<mark>)[^\\n\\\\]){0,500}\\k<mark>){2}(?![a-df-z]{0,4}e)|s\\{[^{}]{0,500}\\}\\{[^{}]{0,500}\\}(?![a-df-z]{0,4}e)|(?:s|m|qr)/(?:\\\\.|[^/\\n\\\\]){0,500}/|\\b(?:m|qr|qw)\\{[^{}]{0,500}\\})";

export const VOCABULARIES = byName<Vocabulary>({
  perl: {
    runs: "system|exec|readpipe|open[23]",
    removes: "unlink|rmdir",
    removesTree: "rmtree|remove_tree",
    writes: "open|write_file",
    skips: `\\$[\`'"]|${HEREDOC}|${SUBSTITUTION}|${PATTERN}|${HASH_COMMENT}`,
    ticks: true,
  },
  "ruby jruby crystal": {
    runs: "(?:Kernel\\.|Process\\.|PTY\\.)?(?:system|exec|spawn)|Process\\.run|IO\\.popen|Open3\\.\\w+",
    removes:
      "(?:File|Dir)\\.(?:delete|unlink|rmdir)|(?:FileUtils\\.)?(?:rm|rm_f|remove_file|rmdir)|FileUtils\\.remove|(?:\\w{0,40}\\.)?unlink",
    removesTree: "(?:\\w{0,40}\\.)?(?:rm_rf|rm_r|rmtree|remove_dir|remove_entry\\w*)",
    writes: "(?:File|IO)\\.(?:write|open)",
    reads: "(?:File|IO)\\.(?:read|readlines)",
    skips: `${HEREDOC}|${PATTERN}|${HASH_COMMENT}`,
    ticks: true,
  },
  php: {
    runs: "system|exec|shell_exec|passthru|popen|proc_open|pcntl_exec",
    removes: "unlink|rmdir|array_(?:map|walk)(?=\\([^)]{0,80}[\"']unlink)",
    writes: "file_put_contents|fopen",
    reads: "file_get_contents|readfile",
    skips: `${HEREDOC}|${HASH_COMMENT}|${SLASH_COMMENT}`,
    ticks: true,
  },
  "lua luajit": {
    runs: "os\\.execute|io\\.popen",
    removes: "os\\.remove|lfs\\.rmdir",
    writes: "io\\.open",
    skips: "--[^\\n]*",
  },
  "rscript r": {
    runs: "system2?|shell|pipe|processx::run",
    removes: "unlink|file\\.remove|(?:fs::)?file_delete",
    removesTree: "(?:fs::)?dir_delete",
    skips: HASH_COMMENT,
  },
  "awk mawk nawk": { runs: "system", removes: "(?!)", skips: `${PATTERN}|${HASH_COMMENT}` },
  julia: { runs: "run|pipeline", removes: "rm", skips: HASH_COMMENT, ticks: true },
  "tclsh wish expect": { runs: "exec|spawn", removes: "file delete", skips: HASH_COMMENT },
  "elixir erl mix": {
    runs: "System\\.(?:cmd|shell)|:?os[:.]cmd",
    removes: "File\\.rm(?:dir)?!?|file:delete",
    removesTree: "File\\.rm_rf!?|file:del_dir_r",
  },
  "groovy scala kotlin jshell": {
    runs: "ProcessBuilder|Process|[\\w.]{0,40}\\.exec(?:ute)?",
    removes: "[\\w.]{0,40}\\.(?:delete|deleteIfExists)",
    removesTree: "[\\w.]{0,40}\\.(?:deleteDir|deleteRecursively)",
    skips: SLASH_COMMENT,
  },
  swift: {
    runs: "Process|NSTask|system|popen|posix_spawn",
    removes: "unlink|rmdir",
    removesTree: "[\\w.]{0,40}\\.(?:removeItem|trashItem)",
    skips: SLASH_COMMENT,
  },
  "emacs emacsclient": {
    runs: "(?:async-)?shell-command[\\w-]*|(?:call|start|make)-process[\\w-]*|process-lines",
    removes: "delete-file|move-file-to-trash",
    removesTree: "delete-directory",
  },
  ocaml: {
    runs: "Sys\\.command|Unix\\.(?:system|exec\\w*|open_process\\w*)",
    removes: "Sys\\.remove|Unix\\.unlink",
  },
  "raku guile racket sbcl bb clj clojure octave matlab": {
    runs: "system\\*?|shell|sh|run-program|unix",
    removes: "unlink|delete-file|delete",
    removesTree: "delete-tree|delete-directory/files|rmdir",
  },
  ghc: {
    runs: "[\\w.]{0,40}\\b(?:system|callCommand|callProcess|readProcess)",
    removes: "[\\w.]{0,40}\\bremoveFile",
    removesTree: "[\\w.]{0,40}\\bremove(?:DirectoryRecursive|PathForcibly)",
  },
  "vi vim nvim ex": {
    runs: "^:?(?:sil(?:ent)?!? |[rw] |[%.$\\d,]{1,12})?! ?[\\w./~-]{1,80}|(?:system(?:list)?|job_?start|os\\.execute)(?=\\()",
    removes: "delete(?=\\()",
  },
});
