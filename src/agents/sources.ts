import type {Source} from './agent.ts';
import {findTextCleanups as cleanUpClaude} from './claude/state/cleanup.ts';
import {source as claude} from './claude/state/source.ts';
import {findTextCleanups as cleanUpCodex} from './codex/state/cleanup.ts';
import {source as codex} from './codex/state/source.ts';

export const SOURCES: Source[] = [claude, codex];

/** For each agent: finds the conversation text to remove from its records. */
export const TEXT_CLEANUPS = [cleanUpClaude, cleanUpCodex];
