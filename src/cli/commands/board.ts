import {loadBundle} from '../../store/bundles.ts';
import type {RunCommand} from '../spec.ts';

export const run: RunCommand = async () => {
  const {show} = await loadBundle<Promise<typeof import('../../tui/main.tsx')>>('tui');
  show();
};
