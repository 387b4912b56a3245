import {driveCopilot} from './drivers/chat.ts';
import {testAgent} from './suite.ts';

testAgent('copilot', driveCopilot);
