// Claude Code as an `Agent`.
export {info} from './info.ts';
export {source} from './state/source.ts';
export {findTextCleanups} from './state/cleanup.ts';
export {createConversationReader} from './conversation/reader.ts';
export {installer} from './setup/installer.ts';
export {resumer} from './resume/resumer.ts';
export {usageParser} from './usage/parser.ts';
export {parseStatusInput} from './usage/status-line.ts';
export const loadHook = () => import('./hook/main.ts');

// The waiting hook delivers answers, so the sidecar needs no connection.
export const startConnection = undefined;
