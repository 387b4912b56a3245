import {messageOf} from '../../core/errors.ts';
import {readLenientJson, salvageJson} from '../../core/json-text.ts';
import {isObject} from '../../core/json.ts';
import {startsWith, valueUnder} from './catalog.ts';
import {findSettingErrors} from './problems.ts';
import type {Settings} from '../../core/settings.ts';
import {SETTINGS_VERSION, settingsSchema} from './schema.ts';

export interface LoadedSettings {
  settings: Settings;
  /** Each gives file, key and remedy. A bad value falls back alone, so alerts go on. */
  problems: string[];
}

/** A setting whose default would be a risk to someone who meant to change it, and the value that is safe instead. */
interface SafeFallback {
  key: string[];
  apply(settings: Settings): void;
  effect: string;
}

const SAFE_FALLBACKS: SafeFallback[] = [
  {key: ['privacy'], apply: (settings) => (settings.privacy = 'strict'), effect: 'privacy is strict'},
  {
    key: ['approvals', 'enabled'],
    apply: ({approvals}) => (approvals.enabled = false),
    effect: 'approvals are off',
  },
];

const MAX_PROBLEMS = 10;

/** Why a file of a newer version is not used as it is, or undefined for any other. */
export function newerVersionProblem(file: string, {version}: Record<string, unknown>): string | undefined {
  if (typeof version !== 'number' || version <= SETTINGS_VERSION) return undefined;
  return `${file}: it is of version ${version}, from a newer bellboard. Upgrade this one.`;
}

/** The settings in `text` over the defaults. It never throws. */
export function interpretSettings(file: string, text: string): LoadedSettings {
  try {
    const data = readLenientJson(file, text);
    const tooNew = newerVersionProblem(file, data);
    return tooNew ? damagedSettings(tooNew, text) : repair(file, data);
  } catch (error) {
    return damagedSettings(messageOf(error), text);
  }
}

/** For a file that cannot be trusted as a whole: what can still be read of it, with every safe fallback. */
export function damagedSettings(problem: string, text = ''): LoadedSettings {
  const {settings} = repair('', salvageJson(text));
  return {settings, problems: [problem + applyFallbacks(settings, SAFE_FALLBACKS)]};
}

function repair(file: string, data: Record<string, unknown>): LoadedSettings {
  const clean = settingsSchema.safeParse(data).data;
  if (clean) return {settings: clean, problems: []};

  const errors = findSettingErrors(data);
  const texts = errors.slice(0, MAX_PROBLEMS).map((error) => error.describe());
  for (const {key} of errors) {
    const parent = valueUnder(data, key.slice(0, -1));
    if (isObject(parent)) delete parent[key.at(-1) ?? ''];
  }
  const settings = settingsSchema.safeParse(data).data ?? settingsSchema.parse({});
  const effects = errors.map(({meant}) => {
    const fallbacks = SAFE_FALLBACKS.filter(({key}) => meant && startsWith(key, meant));
    return applyFallbacks(settings, fallbacks);
  });
  return {settings, problems: [...new Set(texts.map((text, index) => `${file}: ${text}${effects[index]}`))]};
}

/** Applies the fallbacks to `settings`, and gives the sentence that tells the user about them. */
function applyFallbacks(settings: Settings, fallbacks: SafeFallback[]): string {
  for (const fallback of fallbacks) fallback.apply(settings);
  const effects = fallbacks.map(({effect}) => effect).join(' and ');
  return effects && ` Until that is fixed, ${effects}.`;
}
