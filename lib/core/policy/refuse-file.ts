import { Refusal } from "../refusal";
import type { Failure } from "./types";

export function refuseFile(what: string, { errors }: Failure): Refusal {
  const causes = errors.slice(0, 5).map(({ line, message }) => `Line ${line}: ${message}`);
  return new Refusal("invalid", `${what} cannot be used. ${causes.join(" ")}`);
}
