import type {Source} from './agent.ts';
import {source as claude} from './claude/source.ts';
import {source as codex} from './codex/source.ts';

export const SOURCES: Source[] = [claude, codex];
