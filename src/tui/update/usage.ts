// The keys of the usage view, and the loading of its report. The layout is in `usage/`, which loads after the first frame.
import {
  currentReport,
  type LoadedReport,
  type Model,
  reportDates,
  USAGE_PAGES,
  USAGE_PERIODS,
  type UsageView,
} from '../model.ts';
import {type ActionHandler, withView, type Transition, transition} from './transition.ts';

export const openUsage: ActionHandler = (model) =>
  transition(withView(model, {name: 'usage', page: 'overview', days: 7, daysBack: 0}));

/** A handler that changes the usage view and scrolls to the top. It does nothing if `change` returns undefined. */
function changeView(
  change: (view: UsageView, keyName: string) => Partial<UsageView> | undefined,
): ActionHandler {
  return (model, key) => {
    if (model.view.name !== 'usage') return transition(model);
    const changed = change(model.view, key.name);
    return transition(changed ? withView(model, {...model.view, ...changed}) : model);
  };
}

export function switchUsagePage(direction: 1 | -1): ActionHandler {
  return changeView(({page}) => ({
    page: USAGE_PAGES.at((USAGE_PAGES.indexOf(page) + direction) % USAGE_PAGES.length) ?? page,
  }));
}

/** Takes the period that belongs to the number key. */
export const choosePeriod = changeView((_view, keyName) => {
  const period = USAGE_PERIODS[Number(keyName) - 1];
  return period && {days: period.days, daysBack: 0};
});

/** Moves the period by its own length, but never past today. */
export function shiftPeriod(direction: 1 | -1): ActionHandler {
  return changeView(({days, daysBack}) =>
    days === Infinity ? undefined : {daysBack: Math.max(0, daysBack - direction * days)},
  );
}

export function resizePeriod(byDays: number): ActionHandler {
  return changeView(({days}) => (days === Infinity ? undefined : {days: Math.max(1, days + byDays)}));
}

/** Resumes the past session under the cursor. The view stays, so that a refusal keeps the user's place. */
export function resumeFromUsage(model: Model): Transition {
  const isOnSessions = model.view.name === 'usage' && model.view.page === 'sessions';
  const past = isOnSessions && currentReport(model)?.report?.sessions[model.scroll];
  if (!past) return transition(model);
  const {id: conversationId, agent, configDir, cwd, title} = past;
  const label = title ?? (cwd.split(/[\\/]/).at(-1) || 'The session');
  return transition(model, {kind: 'resume', target: {agent, conversationId, configDir, cwd, label}});
}

/**
 * Asks for the report when the period or today's cost has changed. Only one report loads at a time, so the periods that a
 * held key passes through are skipped.
 */
export function requestReport(model: Model): Transition {
  const {view, loadedReport} = model;
  if (view.name !== 'usage') return transition(loadedReport ? {...model, loadedReport: null} : model);
  if (!model.usageLayout || model.isLoadingReport) return transition(model);
  const query = {flags: reportDates(view, model.nowMs).flags, todayUsd: model.board.usage?.todayUsd};
  if (loadedReport?.flags === query.flags && loadedReport.todayUsd === query.todayUsd)
    return transition(model);
  return transition({...model, isLoadingReport: true}, {kind: 'loadReport', query});
}

/** Keeps a report, unless the user has left its period while it loaded. */
export function receiveReport(model: Model, loaded: LoadedReport): Model {
  const isWanted = model.view.name === 'usage' && reportDates(model.view, model.nowMs).flags === loaded.flags;
  return {...model, isLoadingReport: false, loadedReport: isWanted ? loaded : model.loadedReport};
}
