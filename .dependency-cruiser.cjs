const TESTS = "\\.test\\.[jt]s$";

const LAYERS = ["services", "jobs", "actions", "profiles", "features"];
// A feature may use only those before it, so that none can form a cycle. A new one must join the list.
const FEATURES =
  `alerts monitoring grants audit undo mirror policy changes gate observe allowlist channels dispatch history
  inbox people conduct gaps settings staged tokens retention hermes-events canary versions agents devices posture companions
  incidents backup startup`.split(/\s+/);

const only = (name, from, forbidden) => ({
  name,
  severity: "error",
  from: { path: from, pathNot: TESTS },
  to: { path: forbidden },
});

module.exports = {
  forbidden: [
    only("core-is-pure", "^lib/core/", "^(app|cli|components|lib/(?!core/))"),
    only("core-has-no-framework", "^lib/core/", "node_modules/(next|next-auth|react|@prisma|pg)/"),
    {
      name: "core-has-no-files-or-network",
      severity: "error",
      from: { path: "^lib/core/", pathNot: TESTS },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|path|path/posix|url|util|buffer)$" },
    },
    only("host-uses-only-core", "^lib/host/", "^(app|cli|components|lib/(?!core/|host/))"),
    ...LAYERS.map((layer, index) => {
      const higher = [...LAYERS.slice(index + 1), "host"].join("|");
      return only(
        `${layer}-uses-no-higher-layer`,
        `^lib/${layer}/`,
        `^(app|cli|components|lib/(${higher}))/`,
      );
    }),
    ...FEATURES.map((feature, index) => {
      const allowed = FEATURES.slice(0, index + 1).join("|");
      return only(
        `${feature}-uses-no-later-feature`,
        `^lib/features/${feature}/`,
        `^lib/features/(?!(${allowed})/)`,
      );
    }),
    only("features-are-listed", `^lib/features/(?!(${FEATURES.join("|")})/)`, "."),
    only("pages-go-through-features", "^(app|components)/", "^(cli|lib/host|lib/services/(db|audit|keys))"),
    only("cli-has-no-pages", "^cli/", "^(app|components)/"),
    only("source-imports-no-tests", "^(app|cli|components|lib)/", `^(e2e|test)/|${TESTS}`),
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only"] } },
    },
  ],
  options: {
    doNotFollow: { path: "node_modules|generated" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
