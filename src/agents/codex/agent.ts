// Codex as an `Agent`.
export {info} from './info.ts';
export {source} from './state/source.ts';
export {findTextCleanups} from './state/cleanup.ts';
export {createConversationReader} from './conversation/reader.ts';
export {installer} from './setup/installer.ts';
export {resumer} from './resume/resumer.ts';
export {usageParser} from './usage/parser.ts';
export const loadHook = () => import('./hook/main.ts');
export {startConnection} from './daemon/service.ts';

// Codex runs no status line command.
export const parseStatusInput = undefined;
