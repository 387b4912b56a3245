import {UserError} from '../../core/errors.ts';
import {type Brief, formatSegment, SEGMENT_FORMATS} from '../../core/segment.ts';
import {readBriefs} from '../../store/briefs.ts';
import {ensureSidecar} from '../../store/sidecar.ts';
import {printLine} from '../print.ts';
import type {RunCommand} from '../spec.ts';

export const run: RunCommand = async ({flags: {format: name = 'plain', all}}) => {
  const format = SEGMENT_FORMATS.find((known) => known === name);
  if (!format) throw new UserError(`--format is "${name}". Use one of ${SEGMENT_FORMATS.join(', ')}.`);
  printLine(formatSegment(readBriefs() ?? (await readWithoutSidecar()), format, all === true));
};

async function readWithoutSidecar(): Promise<Brief[]> {
  const {readBoard} = await import('../../feed/feed.ts');
  const {sessions} = readBoard({brief: true});
  // With nothing to watch it would leave again, and a bar would start one every few seconds.
  if (sessions.length > 0) ensureSidecar();
  return sessions;
}
