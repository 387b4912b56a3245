import {driveCodex} from './drivers/codex.ts';
import {testAgent} from './suite.ts';

testAgent('codex', driveCodex);
