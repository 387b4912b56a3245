import type {FlagRules} from '../shared/launch-flags.ts';

const TOOL_NAMES = {value: /^[\w,*:.+-]+$/};

/** The launch flags that a resume repeats. An extension may be what asks for permission, so it must not be lost. */
export const REPEATED_FLAGS: FlagRules = {
  '-e': {isPath: true},
  '--extension': {isPath: true},
  '--skill': {isPath: true},
  '--session-dir': {isPath: true},
  '-t': TOOL_NAMES,
  '--tools': TOOL_NAMES,
  '-xt': TOOL_NAMES,
  '--exclude-tools': TOOL_NAMES,
  '-nt': {},
  '--no-tools': {},
  '-nbt': {},
  '--no-builtin-tools': {},
  '-na': {},
  '--no-approve': {},
  '--no-mcp': {},
  '--offline': {},
};
