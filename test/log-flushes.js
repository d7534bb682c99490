// For `--import`: appends to the file in FLUSH_LOG the inode of all that the process and its threads flush.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const note = (/** @type {number} */ fd) =>
  fs.appendFileSync(process.env.FLUSH_LOG ?? "", `${fs.fstatSync(fd).ino}\n`);

const { fsyncSync } = fs;
fs.fsyncSync = (fd) => {
  fsyncSync(fd);
  note(fd);
};

const { open } = fs.promises;
fs.promises.open = async (...args) => {
  const file = await open(...args);
  const sync = file.sync.bind(file);
  return Object.assign(file, { sync: () => sync().then(() => note(file.fd)) });
};

syncBuiltinESMExports();
