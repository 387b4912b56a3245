import {meter as claude} from './claude/usage.ts';
import {meter as codex} from './codex/usage.ts';
import type {Meter} from './meter.ts';

export const METERS: Meter[] = [claude, codex];
