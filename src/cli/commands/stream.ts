import {serveStream} from '../../feed/stream/serve.ts';
import {ensureSidecar} from '../../store/sidecar.ts';
import type {RunCommand} from '../spec.ts';

export const run: RunCommand = async () => {
  ensureSidecar();
  await serveStream(process.stdin, process.stdout);
};
