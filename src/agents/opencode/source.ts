import {definePluginSource} from '../shared/plugin/source.ts';
import {pluginAgent} from './config-dirs.ts';

export const {source, findTextCleanups} = definePluginSource(pluginAgent);
