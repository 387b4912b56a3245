import type {Wiring} from './agent.ts';
import {wiring as claude} from './claude/wiring.ts';
import {wiring as codex} from './codex/wiring.ts';

export const WIRINGS: Wiring[] = [claude, codex];
