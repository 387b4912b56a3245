import {driveOpenCode} from './drivers/chat.ts';
import {testAgent} from './suite.ts';

testAgent('opencode2', (sandbox) => driveOpenCode(sandbox, 2));
