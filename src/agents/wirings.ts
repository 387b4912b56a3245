import type {Installer} from './agent.ts';
import {installer as claude} from './claude/setup/installer.ts';
import {installer as codex} from './codex/setup/installer.ts';

export const WIRINGS: Installer[] = [claude, codex];
