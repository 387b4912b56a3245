import {concealRequest} from '../request.ts';
import type {Settings} from '../settings/schema.ts';
import type {SharedSession} from './shared-session.ts';

/** What this machine's own settings say of every session, wherever it runs. */
export interface Restrictions {
  isStrict: boolean;
  takesAnswers: boolean;
}

/** The restrictions in these settings. */
export function restrictionsOf({privacy, approvals}: Settings): Restrictions {
  return {isStrict: privacy === 'strict', takesAnswers: approvals.enabled};
}

/** A host's session, as far as this machine may store and answer it. */
export function restrict(session: SharedSession, {isStrict, takesAnswers}: Restrictions): SharedSession {
  if (isStrict) {
    const events = session.events.map((event) => ({...event, text: ''}));
    const requests = session.requests.map(concealRequest);
    return {...session, detail: '', title: null, waitingFor: null, events, requests};
  }
  if (takesAnswers) return session;
  const whyNot = 'Approvals are switched off on this machine.';
  return {...session, requests: session.requests.map((request) => ({...request, answerable: false, whyNot}))};
}
