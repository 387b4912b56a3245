import type {Link} from '../agent.ts';

export function startLink(): Link {
  return {stop() {}};
}
