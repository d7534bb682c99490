// Preloaded into the tests' consoles and commands, which would each compile the same CommonJS files. It keeps V8's
// compiled code between them, as Node can by itself from 22.1.
const { hash } = require("node:crypto");
const fs = require("node:fs");
const Module = require("node:module");
const { dirname, join } = require("node:path");
const v8 = require("node:v8");
const { Script } = require("node:vm");

const FOLDER = join(__dirname, "../.cache/compiled");
/** In cached code `import()` throws, so those calls go to a function that is compiled as usual, under the same name. */
const DYNAMIC_IMPORT = /(?<![.\w$]|async )import\(/g;
const compileAsUsual = Module.prototype._compile;
const { setFlagsFromString } = v8;
const unsaved = new Map();

function importFrom(filename, ...args) {
  const helper = new Module(filename);
  compileAsUsual.call(helper, "exports.load = (name, options) => import(name, options);", filename);
  return helper.exports.load(...args);
}

function compileWithCache(source, filename, format) {
  // V8 takes only what it compiled under the same flags.
  const file = join(FOLDER, `${hash("sha1", source)}-${v8.cachedDataVersionTag()}`);
  const cachedData = fs.existsSync(file) ? fs.readFileSync(file) : undefined;
  const body = source.replace(DYNAMIC_IMPORT, "$$mport(");
  let script;
  try {
    const code = `(function (exports, require, module, __filename, __dirname, $mport) {${body}\n})`;
    script = new Script(code, { filename, cachedData });
  } catch {
    return compileAsUsual.call(this, source, filename, format);
  }
  if (!cachedData || script.cachedDataRejected) unsaved.set(file, script);
  const scope = [this.exports, Module.createRequire(filename), this, filename, dirname(filename)];
  return script.runInThisContext().call(this.exports, ...scope, importFrom.bind(null, filename));
}

/** As late as can be, so that the functions which were compiled on first use are kept too. */
function save() {
  for (const [file, script] of unsaved) {
    fs.mkdirSync(FOLDER, { recursive: true });
    fs.writeFileSync(`${file}.${process.pid}`, script.createCachedData());
    fs.renameSync(`${file}.${process.pid}`, file);
  }
  unsaved.clear();
}

if (Module.enableCompileCache) {
  Module.enableCompileCache(FOLDER);
} else {
  Module.prototype._compile = compileWithCache;
  process.once("exit", save);
  v8.setFlagsFromString = (flags) => {
    save();
    setFlagsFromString(flags);
  };
}
