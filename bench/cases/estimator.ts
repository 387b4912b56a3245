// The error of the limit estimate. The accounts are simulated: no real provider's weights are known.
import {meanErrors} from '../../test/support/simulated-account.ts';
import type {Case} from '../kit.ts';

const ACCOUNTS = 100;

const measure: Case = async () =>
  [0, 0.1].map((elsewhere) => {
    const {estimated, stale} = meanErrors(ACCOUNTS, {elsewhere});
    return {
      name: `Mean error of the limit estimate on ${ACCOUNTS} simulated accounts${elsewhere ? ', also used elsewhere' : ''}`,
      value: estimated,
      unit: 'points',
      note: `the last reading alone: ${stale.toFixed(1)}`,
    };
  });

export default measure;
