import {UserError} from '../../core/errors.ts';
import {formatSegment, SEGMENT_FORMATS} from '../../core/segment.ts';
import {readBoard} from '../../feed/feed.ts';
import {ensureSidecar} from '../../store/sidecar.ts';
import {printLine} from '../print.ts';
import type {RunCommand} from '../spec.ts';

export const run: RunCommand = ({flags: {format: name = 'plain', all}}) => {
  const format = SEGMENT_FORMATS.find((known) => known === name);
  if (!format) throw new UserError(`--format is "${name}". Use one of ${SEGMENT_FORMATS.join(', ')}.`);
  const {sessions} = readBoard({brief: true});
  printLine(formatSegment(sessions, format, all === true));
  // With nothing to watch it would leave again, and a bar would start one every few seconds.
  if (sessions.length > 0) ensureSidecar();
};
