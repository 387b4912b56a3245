// @bundle hook-codex
import {runHook} from '../../shared/run-hook.ts';
import {hook} from './hook.ts';

runHook('codex', hook);
