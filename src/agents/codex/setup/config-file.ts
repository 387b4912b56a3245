import {parse} from 'smol-toml';
import {isObject} from '../../../core/json.ts';
import {readSettingsText} from '../../shared/hooks-off.ts';

/** What one of Codex's TOML files says about hooks. Nothing else is kept, since the file may hold secrets. */
export interface CodexConfig {
  /** `features.hooks`, or its older name. */
  hooksFeature: {key: string; isOn: boolean} | undefined;
  allowsManagedHooksOnly: boolean;
  /** The `trust_level` of each project folder. */
  projectTrust: Map<string, unknown>;
  /** The keys in `hooks.state` of the hooks that the user has trusted and not switched off. */
  trustedHooks: string[];
}

const asTable = (value: unknown) => (isObject(value) ? value : {});

const listTables = (value: unknown) =>
  Object.entries(asTable(value)).map(([key, table]) => [key, asTable(table)] as const);

/** Undefined for a file that is missing or empty, or that is not TOML, which Codex reports itself. */
export function loadConfig(file: string): CodexConfig | undefined {
  const text = readSettingsText(file);
  if (!text) return undefined;
  let config: Record<string, unknown>;
  try {
    config = parse(text, {integersAsBigInt: 'asNeeded'});
  } catch {
    return undefined;
  }
  const features = asTable(config.features);
  const key = ['hooks', 'codex_hooks'].find((name) => typeof features[name] === 'boolean');
  return {
    hooksFeature: key === undefined ? undefined : {key, isOn: features[key] === true},
    allowsManagedHooksOnly: config.allow_managed_hooks_only === true,
    projectTrust: new Map(listTables(config.projects).map(([folder, table]) => [folder, table.trust_level])),
    trustedHooks: listTables(asTable(config.hooks).state)
      .filter(([, state]) => state.trusted_hash && state.enabled !== false)
      .map(([hook]) => hook),
  };
}
