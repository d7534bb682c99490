import type { Rule } from "../rule";
import { AGENT } from "./agent";
import { CLOUD } from "./cloud";
import { CONTAINERS } from "./containers";
import { CREDENTIALS } from "./credentials";
import { DATA_OUT } from "./data-out";
import { DATA_STORES } from "./data-stores";
import { DISKS } from "./disks";
import { GIT } from "./git";
import { INFRASTRUCTURE } from "./infrastructure";
import { PACKAGES } from "./packages";
import { PERMISSIONS } from "./permissions";
import { PERSISTENCE } from "./persistence";
import { SERVICES } from "./services";

export const RULES: Rule[] = [
  AGENT,
  CLOUD,
  CONTAINERS,
  CREDENTIALS,
  DATA_OUT,
  DATA_STORES,
  DISKS,
  GIT,
  INFRASTRUCTURE,
  PACKAGES,
  PERMISSIONS,
  PERSISTENCE,
  SERVICES,
].flat();
