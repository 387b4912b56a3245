import {definePluginInstaller} from '../shared/plugin/installer.ts';
import {listConfigDirs, pluginFile} from './config-dirs.ts';
import {info} from './info.ts';

export const installer = definePluginInstaller({
  info,
  listConfigDirs,
  pluginFile,
  emptyPlugin: '() => {}',
  stepAfterSetup: 'In Pi sessions that are already open, run /reload to put them on the board.',
  // Pi renames its process, which hides its arguments.
  loadsPlugin: (words) => words.join(' ') === info.command,
});
