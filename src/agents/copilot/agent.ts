// Copilot CLI as an `Agent`.
export {info} from './info.ts';
export {source} from './state/lazy-source.ts';
export {createConversationReader} from './conversation/reader.ts';
export {installer} from './setup/installer.ts';
export {resumer} from './resume/resumer.ts';
export {usageParser} from './usage/parser.ts';

// We install nothing in Copilot CLI, and store none of its conversation text.
export const findTextCleanups = () => [];
export const loadHook = undefined;
export const startConnection = undefined;
export const parseStatusInput = undefined;
