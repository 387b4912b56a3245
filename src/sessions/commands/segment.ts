import {UserError} from '../../core/errors.ts';
import {formatSegment, SEGMENT_FORMATS} from '../model/segment.ts';
import {readSummaries} from '../summaries.ts';
import {printLine} from '../../system/print.ts';
import type {RunCommand} from '../../core/command.ts';

export const run: RunCommand = async ({flags: {format: name = 'plain', all}}) => {
  const format = SEGMENT_FORMATS.find((known) => known === name);
  if (!format) throw new UserError(`--format is "${name}". Use one of ${SEGMENT_FORMATS.join(', ')}.`);
  printLine(formatSegment(await readSummaries(), format, all === true));
};
