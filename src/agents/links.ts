import type {Link} from './agent.ts';
import {startLink as startCodexLink} from './codex/link.ts';

export const LINKS: (() => Link)[] = [startCodexLink];
