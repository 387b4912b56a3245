import {definePluginSource} from '../shared/plugin/source.ts';
import {listConfigDirs, pluginFile} from './config-dirs.ts';
import {info} from './info.ts';

export const {source, findTextCleanups} = definePluginSource({info, listConfigDirs, pluginFile});
