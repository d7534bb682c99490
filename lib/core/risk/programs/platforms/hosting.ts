import { grammar } from "../../../shell/options";
import { unfamiliar } from "../../commands/behaviour";
import { collect, QUERIES } from "../data/databases";
import { hosted } from "../network/elsewhere";
import type { Programs } from "../program";
import { GROUPED } from "./cloud";

export const DEPLOYS = "*? deploy|rollback";
const DESTROYS = "*:destroy|destroy|*:delete|*:remove|pg:reset|pg:backups:restore|hosting:disable";
const PRINTS_TOKEN = "auth? token|auth:token";

export const HOSTING: Programs = {
  heroku: {
    launcher: hosted,
    holds: {
      delete_objects: DESTROYS,
      change_in_cloud:
        "config:set|config:unset|ps:scale|ps:stop|ps:restart|restart|maintenance:on|rollback|releases:rollback",
      reveal_secret: PRINTS_TOKEN,
    },
    examples: {
      delete_objects: ["heroku pg:reset DATABASE"],
      change_in_cloud: ["heroku ps:scale web=0"],
      passes: ["heroku logs"],
    },
  },
  dokku: { holds: { delete_objects: DESTROYS } },
  firebase: { holds: { delete_objects: DESTROYS, deploy: DEPLOYS } },
  "fly flyctl": {
    launcher: hosted,
    holds: { ...GROUPED, reveal_secret: PRINTS_TOKEN, deploy: DEPLOYS },
    examples: { delete_in_cloud: ["fly apps destroy shop"], deploy: ["fly deploy"] },
  },
  vercel: {
    holds: { ...GROUPED, deploy: ["--prod", "promote|rollback"] },
    examples: { deploy: ["vercel --prod"], passes: ["vercel ls"] },
  },
  netlify: { holds: { delete_objects: DESTROYS, ...GROUPED, deploy: "--prod" } },
  railway: { launcher: hosted, holds: { ...GROUPED, deploy: "up" } },
  wrangler: {
    options: grammar("--command --file"),
    behaviour: (call) => (call.has("--remote") ? collect(call, undefined, "--command") : unfamiliar(call)),
    holds: { ...GROUPED, ...QUERIES, deploy: DEPLOYS },
    examples: { passes: ["wrangler deploy --dry-run"] },
  },
  supabase: {
    holds: { ...GROUPED, reset_database: "db|database? reset|drop", deploy: [DEPLOYS, "db push"] },
  },
  "kamal eb skaffold": { holds: { deploy: DEPLOYS } },
  cap: { holds: { deploy: "* deploy*" } },
};
