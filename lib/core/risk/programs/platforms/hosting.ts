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
    verbs: "all",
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
  dokku: { verbs: "all", holds: { delete_objects: DESTROYS } },
  firebase: { verbs: "all", holds: { delete_objects: DESTROYS, deploy: DEPLOYS } },
  "fly flyctl": {
    verbs: "all",
    launcher: hosted,
    holds: { ...GROUPED, reveal_secret: PRINTS_TOKEN, deploy: DEPLOYS },
    examples: { delete_in_cloud: ["fly apps destroy shop"], deploy: ["fly deploy"] },
  },
  vercel: {
    options: grammar("-e --env -b --build-env -m --meta -t --token -S --scope --target --cwd"),
    verbs: "all",
    holds: { ...GROUPED, deploy: ["--prod", "promote|rollback", "$ !-v|-h"] },
    examples: { deploy: ["vercel --prod", "vercel -e MODE=1"], passes: ["vercel ls"] },
  },
  netlify: { verbs: "all", holds: { delete_objects: DESTROYS, ...GROUPED, deploy: "--prod" } },
  railway: { verbs: "all", launcher: hosted, holds: { ...GROUPED, deploy: "up" } },
  wrangler: {
    verbs: "all",
    options: grammar("--command --file"),
    behaviour: (call) => (call.has("--remote") ? collect(call, undefined, "--command") : unfamiliar(call)),
    holds: { ...GROUPED, ...QUERIES, deploy: DEPLOYS },
    examples: { passes: ["wrangler deploy --dry-run"] },
  },
  supabase: {
    passes: "migration new|up|squash",
    verbs: "all",
    holds: { ...GROUPED, reset_database: "db|database? reset|drop", deploy: [DEPLOYS, "db push"] },
  },
  "kamal eb skaffold": { verbs: "all", holds: { deploy: DEPLOYS } },
  // Their words for a release are their own.
  shorebird: { verbs: "all", holds: { publish: "patch !-n|--dry-run" } },
  "web-ext": { holds: { publish: "sign" } },
  cap: { verbs: "all", holds: { deploy: "* deploy*" } },
};
