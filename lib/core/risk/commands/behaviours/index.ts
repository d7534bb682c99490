import { byName } from "../../../shell/data";
import { DATABASES } from "./databases";
import { FILES } from "./files";
import { GIT } from "./git";
import { INTERPRETERS } from "./interpreters";
import { NETWORK } from "./network";
import { READERS } from "./readers";
import { type Behaviour, unfamiliar } from "./unfamiliar";

const BEHAVIOURS = byName({ ...READERS, ...FILES, ...NETWORK, ...INTERPRETERS, ...DATABASES, ...GIT });

/** What a program does with its arguments: which are paths, addresses, queries or code. */
export function behaviourOf(program: string): Behaviour {
  return BEHAVIOURS.get(program) ?? unfamiliar;
}
