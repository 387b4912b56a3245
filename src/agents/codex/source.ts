import type {Source} from '../agent.ts';

export const source: Source = () => ({sessions: [], unattended: 0, notes: [], cleanups: []});
