import {driveClaude} from './drivers/claude.ts';
import {testAgent} from './suite.ts';

testAgent('claude', driveClaude);
