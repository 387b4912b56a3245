import {usageParser as claude} from './claude/usage/parser.ts';
import {usageParser as codex} from './codex/usage/parser.ts';
import type {UsageParser} from '../usage/parser.ts';

export const METERS: UsageParser[] = [claude, codex];
