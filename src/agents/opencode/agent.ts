// OpenCode 1 and 2 as an `Agent`.
export {info} from './info.ts';
export {source, findTextCleanups} from './source.ts';
export {createConversationReader} from './conversation.ts';
export {installer} from './installer.ts';
export {resumer} from './resumer.ts';

// The plugin does the work of hooks and of a connection.
export const loadHook = undefined;
export const startConnection = undefined;
export const parseStatusInput = undefined;
export {usageParser} from './usage/parser.ts';
