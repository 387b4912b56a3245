// Pi as an `Agent`.
export {info} from './info.ts';
export {findTextCleanups, source} from './source.ts';
export {createConversationReader} from './conversation/reader.ts';
export {installer} from './installer.ts';
export {resumer} from './resumer.ts';
export {usageParser} from './usage/parser.ts';
export const parseStatusInput = undefined;

// The plugin in `plugin/` reports the sessions and delivers the answers.
export const loadHook = undefined;
export const startConnection = undefined;
