import {meter as claude} from './claude/usage.ts';
import {meter as codex} from './codex/usage.ts';
import type {Meter} from '../usage/parser.ts';

export const METERS: Meter[] = [claude, codex];
