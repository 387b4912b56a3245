import {meter as claude} from './claude/usage/parser.ts';
import {meter as codex} from './codex/usage/parser.ts';
import type {Meter} from '../usage/parser.ts';

export const METERS: Meter[] = [claude, codex];
