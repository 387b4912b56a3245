import type {FlagRules} from '../../shared/launch-flags.ts';

const SANDBOX = {value: /^(?:read-only|workspace-write)$/};
const APPROVAL = {value: /^(?:untrusted|on-request)$/};

/**
 * The launch flags that are repeated. None holds a prompt or skips an approval. `--config` and `--profile` are left out
 * because they can set any approval policy, and `--model` because Codex restores the model in use.
 */
export const REPEATED_FLAGS: FlagRules = {
  '-s': SANDBOX,
  '--sandbox': SANDBOX,
  '-a': APPROVAL,
  '--ask-for-approval': APPROVAL,
  '--add-dir': {isPath: true},
  '--local-provider': {value: /^[\w-]+$/},
  '--oss': {},
  '--search': {},
  '--no-alt-screen': {},
  '--no-daemon': {},
};
