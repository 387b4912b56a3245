import type {Settings} from './settings/schema.ts';

/** The names of the risk flags that a shell command raises. */
export function risksOf(_command: string, _settings: Settings['approvals']['risks']): string[] {
  return [];
}
