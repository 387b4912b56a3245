import {drivePi} from './drivers/chat.ts';
import {testAgent} from './suite.ts';

testAgent('pi', drivePi);
