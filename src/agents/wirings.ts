import type {Wiring} from './agent.ts';
import {wiring as claude} from './claude/setup/installer.ts';
import {wiring as codex} from './codex/setup/installer.ts';

export const WIRINGS: Wiring[] = [claude, codex];
