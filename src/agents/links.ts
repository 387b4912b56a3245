import type {AgentConnection} from './agent.ts';
import {startLink as startCodexLink} from './codex/daemon/service.ts';

export const LINKS: (() => AgentConnection)[] = [startCodexLink];
