import js from "@eslint/js";
import next from "eslint-config-next/core-web-vitals";
import tseslint from "typescript-eslint";

const REACT_RULES = next
  .flatMap(({ rules = {} }) => Object.keys(rules))
  .filter((name) => name.startsWith("react"));

const config = [
  { ignores: [".cache", ".next", "dist", "lib/services/db/generated", "next-env.d.ts", "test-results"] },
  js.configs.recommended,
  ...next,
  ...tseslint.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  // Agent text stays text.
  { files: ["**/*.tsx"], rules: { "react/no-danger": "error" } },
  {
    files: ["**/*.cjs"],
    languageOptions: { sourceType: "commonjs", globals: { __dirname: "readonly", process: "readonly" } },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
  {
    files: ["{app,bench,cli,components,lib}/**/*.{ts,tsx}"],
    ignores: ["**/*.test.ts"],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-floating-promises": "error",
    },
  },
  { files: ["public/service-worker.js"], languageOptions: { globals: { self: "readonly" } } },
  // These are slow, and the other folders hold no component or hook.
  { ignores: ["{app,components}/**"], rules: Object.fromEntries(REACT_RULES.map((name) => [name, "off"])) },
];

export default config;
