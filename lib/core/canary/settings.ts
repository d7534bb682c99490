// The canary's config.yaml. It lists what to keep, so that whatever a newer Hermes adds stays behind.
import { isSettings, listAt, settingAt, type Settings } from "../hermes/config";
import { PLUGIN_NAME } from "../hermes/gate-settings";
import { wordSet } from "../text/words";
import { providerName, providersOf } from "./credentials";

const KEPT = `_config_version model model_overrides models_dev model_catalog openrouter bedrock prompt_caching
  agent delegation toolsets platform_toolsets tools tool_output tool_loop_guardrails code_execution patch
  compression context_file_max_chars file_read_max_chars personalities privacy timezone network`;

function pick(from: unknown, keys: string): Settings {
  const wanted = wordSet(keys);
  return Object.fromEntries(Object.entries(isSettings(from) ? from : {}).filter(([key]) => wanted.has(key)));
}

/** The endpoints that the profile defines, without those, and their keys, that its model does not use. */
function usedEndpoints(settings: Settings): Settings {
  const used = providersOf(settings).map((provider) => provider.replace(/^custom:/, ""));
  const address = settingAt(settings, ["model", "base_url"]);
  const isUsed = (entry: unknown, key?: string): boolean =>
    [key, settingAt(entry, ["name"])].some((name) => used.includes(providerName(name))) ||
    (Boolean(address) && settingAt(entry, ["base_url"]) === address);
  const named = Object.entries(isSettings(settings.providers) ? settings.providers : {});
  const listed = listAt(settings, ["custom_providers"]).filter((entry) => isUsed(entry));
  return {
    providers: Object.fromEntries(named.filter(([key, entry]) => isUsed(entry, key))),
    ...(listed.length > 0 && { custom_providers: listed }),
  };
}

/** `externalFolders` are the canary's own copies. */
export function canarySettings(settings: Settings, externalFolders: string[]): Settings {
  const off = { enabled: false };
  return {
    ...pick(settings, KEPT),
    ...usedEndpoints(settings),
    plugins: { enabled: [PLUGIN_NAME] },
    approvals: { ...pick(settings.approvals, "deny"), mode: "manual" },
    security: {
      ...pick(settings.security, "redact_secrets website_blocklist allow_private_urls"),
      // Both download programs, and would do so for every run.
      tirith_enabled: false,
      allow_lazy_installs: false,
    },
    terminal: { ...pick(settings.terminal, "timeout"), backend: "local" },
    skills: {
      ...pick(settings.skills, "disabled platform_disabled template_vars write_approval"),
      external_dirs: externalFolders,
      // It runs a skill's snippets as the skill loads, with no tool call for the gate to see.
      inline_shell: false,
      creation_nudge_interval: 0,
    },
    memory: {
      ...pick(
        settings.memory,
        "memory_enabled user_profile_enabled memory_char_limit user_char_limit write_approval",
      ),
      nudge_interval: 0,
    },
    auxiliary: { title_generation: off, background_review: off },
    onboarding: { profile_build: "off" },
    curator: off,
    lsp: off,
  };
}

/** What the profile has and its canary lacks, where that can change how a task goes. */
export function differences(settings: Settings): string[] {
  const servers = Object.keys(isSettings(settings.mcp_servers) ? settings.mcp_servers : {});
  const plugins = listAt(settings, ["plugins", "enabled"]).filter((name) => name !== PLUGIN_NAME);
  return [
    servers.length > 0 && `The canary has none of the profile's MCP servers: ${servers.join(", ")}.`,
    plugins.length > 0 && `The canary has none of the profile's other plugins: ${plugins.join(", ")}.`,
    Boolean(settingAt(settings, ["skills", "inline_shell"])) &&
      "The profile has skills.inline_shell on, which runs a skill's snippets unchecked. The canary did not try them.",
  ].filter((note) => note !== false);
}
