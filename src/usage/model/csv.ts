import {cleanLine} from '../../core/text.ts';
import {type DailyUsage, groupDailyUsage} from './daily-usage.ts';
import {formatDay} from './days.ts';
import {sumTotals} from './report.ts';

const HEADINGS = 'date,agent,project,session,model,steps,input,output,cacheWrite,cacheRead,webSearches,usd';

/** One row for each day, session and model. A model without a price has an empty `usd`. */
export function formatCsv(dailyUsage: DailyUsage[]): string {
  const groups = groupDailyUsage(dailyUsage, ({dayMs, origin: {agent, cwd, session, model}}) =>
    [formatDay(dayMs), ...[agent, cwd, session, model].map(textCell)].join(','),
  );
  const rows = [...groups].map(([names, own]) => {
    const {steps, input, output, cacheWrite, cacheRead, webSearches, usd} = sumTotals(own);
    return [names, steps, input, output, cacheWrite, cacheRead, webSearches, usd?.toFixed(6) ?? ''].join(',');
  });
  return [HEADINGS, ...rows.sort()].join('\n');
}

/** A spreadsheet would run a cell that starts like a formula, quoted or not. Some split at semicolons. */
function textCell(text: string): string {
  const inert = cleanLine(text).replace(/(^|; *)(?=[=+\-@])/g, "$1'");
  return /[",;]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}
