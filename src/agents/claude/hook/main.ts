// @bundle hook-claude
import {runHook} from '../../shared/run-hook.ts';
import {hook} from './hook.ts';

runHook('claude', hook);
