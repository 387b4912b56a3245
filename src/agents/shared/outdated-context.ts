// Files can change while a request waits, and both agents then apply the request to whatever they find.
import type {RequestContext} from '../../core/request.ts';

const CHANGED = {
  flag: 'changed',
  text: 'A file changed while this waited, so it was not allowed. It now does this:',
};

/** Whether allowing the request would now do something other than what was shown. */
export function isOutdated(shown: RequestContext | undefined, current: RequestContext | undefined): boolean {
  const serializeEffect = (context: RequestContext | undefined) =>
    JSON.stringify([context?.warnings.filter(({flag}) => flag !== CHANGED.flag) ?? [], context?.files]);
  return serializeEffect(shown) !== serializeEffect(current);
}

/** The context of a request that replaces an outdated one. It says why the question comes again. */
export function withChangedWarning(context: RequestContext | undefined): RequestContext {
  return {...context, warnings: [CHANGED, ...(context?.warnings ?? [])]};
}
