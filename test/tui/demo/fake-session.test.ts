import {expect, test, vi} from 'vitest';
import {enterPlatform} from '../../device/desktop/support.ts';

// Windows has no `ps`.
test.skipIf(process.platform === 'win32')(
  'the demo has its sessions on macOS, with results older than their processes',
  async () => {
    const {home} = enterPlatform('darwin');
    // The modules for processes read the platform when they load.
    vi.resetModules();
    const {createFakeSession} = await import('../../../src/tui/demo/fake-session.ts');
    const {readBoard} = await import('../../../src/sessions/board.ts');
    const sandbox: any = {home, startIdleProcess: () => process.pid};
    const options = {project: 'api', branch: 'main', title: 'Fix the tests', contextTokens: 1000};
    createFakeSession(sandbox, options).end('They pass.', 'done', 60_000);
    expect(readBoard().sessions).toMatchObject([{pid: process.pid, state: 'done'}]);
  },
  60_000,
);
