import path from 'node:path';
import {useEffect, useRef, useState} from 'react';
import {cleanLine} from '../../core/text.ts';
import {HOUR_MS} from '../../core/time.ts';
import type {UsageReport} from '../../usage/model/report.ts';
import {parseObject} from '../../usage/parser.ts';
import {distFolder} from '../../store/bundles.ts';
import {run} from '../../system/run.ts';

/** A report, or why there is none. */
export type Loaded = {flags: string; report?: UsageReport; problem?: string};

/**
 * What `usage --json` last gave for these flags, asked again whenever `revision` changes. A child does the work, so
 * that a scan takes neither the board's memory nor its keys.
 */
export function useReport(flags: string, revision: unknown): Loaded | undefined {
  const [loaded, setLoaded] = useState<Loaded>();
  const queue = useRef(Promise.resolve());
  useEffect(() => {
    let isWanted = true;
    // One child at a time, and none for the spans that a held key runs through.
    queue.current = queue.current.then(async () => {
      const result = isWanted && (await load(flags));
      if (result && isWanted) setLoaded(result);
    });
    return () => void (isWanted = false);
  }, [flags, revision]);
  return loaded?.flags === flags ? loaded : undefined;
}

async function load(flags: string): Promise<Loaded> {
  const args = [path.join(distFolder(), 'bellboard.cjs'), 'usage', '--json', ...flags.split(' ')];
  const {stdout, reason} = await run(process.execPath, args, {timeoutMs: HOUR_MS});
  const report = parseObject(stdout) as UsageReport | undefined;
  return report ? {flags, report} : {flags, problem: cleanLine(reason.replace(/^.*?bellboard: /, ''), 500)};
}
