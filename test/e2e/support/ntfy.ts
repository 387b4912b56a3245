import fs from 'node:fs';
import path from 'node:path';
import {ROOT} from '../../support/sandbox.ts';
import {waitFor} from '../../support/wait.ts';
import {freePort} from './ports.ts';

export const PASSWORD = 'made-up pässword';

function ntfyBinary() {
  const folders = [path.join(ROOT, '.cache/ntfy/bin'), ...process.env.PATH.split(path.delimiter)];
  const found = folders.map((folder) => path.join(folder, 'ntfy')).find((file) => fs.existsSync(file));
  if (!found) throw new Error('ntfy is missing: run `micromamba create -p .cache/ntfy -c conda-forge ntfy`.');
  return found;
}

// Found before any test takes on a sandbox's PATH.
const NTFY = ntfyBinary();

/** Performs a button's request as the app does: with no login. */
async function tap(push, label) {
  const {url, method, body} = push.actions.find((action) => action.label === label);
  const response = await fetch(url, {method, body});
  const text = await response.text();
  if (!response.ok) throw new Error(`The tap failed: ${text}`);
}

/** The real ntfy server on loopback, and a phone to go with it. `closed` sets up access control as the docs say. */
export async function startNtfy(sandbox, {closed = false, limits = undefined as string[] | undefined} = {}) {
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const access = closed ? [`auth-file: ${sandbox.root}/ntfy-auth.db`, 'auth-default-access: deny-all'] : [];
  const lines = [`listen-http: ${address}`, `base-url: ${url}`, `cache-file: ${sandbox.root}/ntfy-cache.db`];
  const rules = limits ?? ['visitor-request-limit-exempt-hosts: 127.0.0.1'];
  const config = sandbox.write('ntfy.yml', [...lines, ...access, ...rules].join('\n'));
  const env = {NTFY_CONFIG_FILE: config, NTFY_PASSWORD: PASSWORD};
  const admin = (...args) => sandbox.run(NTFY, args, {env, reject: true, all: true});
  const headers: Record<string, string> = {};
  let server;

  async function start() {
    server = sandbox.run(NTFY, ['serve'], {env});
    let ended;
    void server.then((result) => (ended = result));
    await waitFor(() => {
      if (ended) throw new Error(`ntfy did not start: ${ended.stderr}`);
      return fetch(`${url}/v1/health`).catch(() => undefined);
    });
  }

  await start();
  let token;
  if (closed) {
    await admin('user', 'add', 'alice');
    await admin('access', 'alice', 'bb-push-*', 'read-write');
    await admin('access', 'alice', 'bb-reply-*', 'read-write');
    await admin('access', 'everyone', 'bb-reply-*', 'write-only');
    [token] = /tk_\w+/.exec((await admin('token', 'add', 'alice')).all);
    headers.authorization = `Bearer ${token}`;
  }

  /** The phone that subscribes to this topic. */
  function phone(topic) {
    async function events(attempts = 5) {
      const response = await fetch(`${url}/${topic}/json?poll=1&since=all`, {headers});
      // ntfy can deny a call that overlaps with one of the sidecar's.
      if (response.status === 403 && attempts > 1) return events(attempts - 1);
      if (!response.ok) throw new Error(`The phone cannot read: ${await response.text()}`);
      return (await response.text()).split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
    }
    const waitForEvent = (test) =>
      waitFor(
        async () => (await events()).find(test),
        async () => JSON.stringify(await events(), null, 1),
      );
    return {
      events,
      waitForEvent,
      /** Waits for a push with buttons whose text holds `text`, other than the ones given. */
      waitForButtons: (text, ...others) =>
        waitForEvent(
          (push) => push.actions && push.message.includes(text) && !others.some(({id}) => id === push.id),
        ),
      /** Waits until that push is cleared, and gives what it said last. */
      async waitForOutcome({sequence_id: id}) {
        await waitForEvent(({event, sequence_id}) => event === 'message_clear' && sequence_id === id);
        return (await events()).findLast(({event, sequence_id}) => event === 'message' && sequence_id === id)
          .message;
      },
      tap,
      /** Taps that button on each new push about `text` until one counts, since a push can be replaced at any moment. */
      async answer(text, label, ...others) {
        const tapped = [];
        await waitFor(
          async () => {
            const all = await events();
            const isNew = ({id}) => ![...others, ...tapped].some((known) => known.id === id);
            for (const push of all
              .filter((each) => each.actions && each.message.includes(text))
              .filter(isNew)) {
              tapped.push(push);
              await tap(push, label);
            }
            const outcomes = all.filter(({message}) => message === `Your answer was sent: ${label}`);
            return outcomes.some(({sequence_id}) => tapped.some((push) => push.sequence_id === sequence_id));
          },
          async () => JSON.stringify(await events(), null, 1),
        );
      },
    };
  }

  return {
    url,
    token,
    admin,
    phone,
    start,
    async stop() {
      server.kill('SIGKILL');
      await server;
    },
    /** Runs `bellboard phone pair` for this server, and gives its result with the phone. */
    async pair(flags: string[] = [], input = '') {
      const result = await sandbox.bellboard(['phone', 'pair', '--server', url, ...flags], {
        input,
        all: true,
      });
      const topic = /bb-push-\w+/.exec(result.stdout)?.[0];
      return {...result, topic, phone: phone(topic)};
    },
  };
}
