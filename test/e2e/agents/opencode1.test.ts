import {driveOpenCode} from './drivers/chat.ts';
import {testAgent} from './suite.ts';

testAgent('opencode1', (sandbox) => driveOpenCode(sandbox, 1));
