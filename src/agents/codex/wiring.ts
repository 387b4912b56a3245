import type {Wiring} from '../agent.ts';

export const wiring: Wiring = {
  id: 'codex',
  name: 'Codex',
  homes: () => [],
  hooksFile: (home) => home,
  hooks: () => [],
  check: async () => [],
};
