import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {processRef} from '../../src/system/process/index.ts';
import {HOOK} from './sandbox.ts';
import {waitFor} from './wait.ts';

/**
 * A stand-in for one Claude Code session: a real process, with a status file and a transcript as Claude Code writes
 * them, and events sent through the real hook. `file` adds fields to the status file; `env` to the hook's environment.
 */
export function fakeClaude(
  sandbox,
  {project = 'proj', configDir = '.claude', env = {}, file = {}, pid: given = 0} = {},
) {
  const cwd = path.resolve(sandbox.home, project);
  const home = path.resolve(sandbox.home, configDir);
  fs.mkdirSync(cwd, {recursive: true});
  const sleeper =
    process.platform === 'win32'
      ? [process.execPath, ['-e', 'setInterval(() => {}, 1e6)']]
      : ['sleep', ['3600']];
  const child = given ? undefined : sandbox.run(...sleeper, {env, stdio: 'ignore'});
  const pid = given || child.pid;
  const {start, domain} = processRef(pid);
  const sessionId = randomUUID();
  const transcript = path.join(home, 'projects', cwd.replace(/[^a-zA-Z0-9]/g, '-'), `${sessionId}.jsonl`);
  const statusFile = path.join(home, 'sessions', `${pid}.json`);
  const identity = {
    pid,
    sessionId,
    cwd,
    startedAt: Date.now(),
    ...(domain && {procStart: start, pidDomain: `linux::${domain}`}),
  };
  let listed: any = {...identity, kind: 'interactive', entrypoint: 'cli', ...file};

  /** Rewrites the status file in place: `idle`, `busy`, `shell` or `waiting`. */
  function setStatus(status, fields = {}) {
    listed = {...listed, waitingFor: undefined, status, statusUpdatedAt: Date.now(), ...fields};
    sandbox.write(statusFile, listed);
  }

  const payload = (event, fields = {}) => ({
    session_id: sessionId,
    transcript_path: transcript,
    cwd,
    hook_event_name: event,
    ...fields,
  });
  const hookEnv = {
    CLAUDE_PID: String(pid),
    CLAUDE_CONFIG_DIR: home,
    CLAUDE_CODE_ENTRYPOINT: listed.entrypoint,
    ...env,
  };
  /** Runs the real hook. Await it for its exit and output. */
  const hook = (event, fields = {}) =>
    sandbox.run(process.execPath, [HOOK, 'claude'], {
      input: JSON.stringify(payload(event, fields)),
      env: hookEnv,
    });

  const requestFolder = path.join(sandbox.state, 'requests/claude');
  const requestNames = () =>
    fs.existsSync(requestFolder) ? fs.readdirSync(requestFolder).filter((n) => n.endsWith('.json')) : [];

  setStatus('idle');
  return {
    pid,
    cwd,
    home,
    sessionId,
    transcript,
    statusFile,
    setStatus,
    payload,
    hookEnv,
    hook,
    /** Appends lines to the transcript, stamped now. */
    append(...lines) {
      fs.mkdirSync(path.dirname(transcript), {recursive: true});
      for (const line of lines)
        fs.appendFileSync(transcript, `${JSON.stringify({timestamp: new Date(), cwd, ...line})}\n`);
    },
    /** To `working`. `agoMs` dates the prompt back, for a long turn. */
    async prompt(prompt = 'please', {agoMs = 0} = {}) {
      setStatus('busy', {promptedAt: Date.now() - agoMs});
      await hook('UserPromptSubmit', {prompt});
    },
    /** To `done`; with `background_tasks` in `fields`, to `background`. */
    async stop(message = 'Done.', fields: any = {}) {
      await hook('Stop', {
        last_assistant_message: message,
        background_tasks: [],
        session_crons: [],
        ...fields,
      });
      setStatus(fields.background_tasks?.length ? 'shell' : 'idle');
    },
    /** To `error`. */
    async fail(message = 'API Error: Overloaded', error = 'server_error') {
      await hook('StopFailure', {last_assistant_message: message, error});
      setStatus('idle');
    },
    /**
     * To `approval` or `question`. Resolves, once the request is on file, to the waiting hook and its `decision`:
     * a promise of what it printed, after which the dialog closes as the real one does. With `ignoresDecision`, the
     * dialog stays open instead, or appears if it is a subagent's.
     */
    async ask(
      tool = 'Bash',
      input: any = {command: 'npm test'},
      {ignoresDecision = false, ...fields}: any = {},
    ) {
      const before = requestNames();
      const waitingFor = tool === 'AskUserQuestion' ? 'input needed' : 'permission prompt';
      if (listed.status !== 'waiting' && !fields.agent_id) setStatus('waiting', {waitingFor});
      const waiting = hook('PermissionRequest', {tool_name: tool, tool_input: input, ...fields});
      const name = await waitFor(() => requestNames().find((each) => !before.includes(each)));
      const decision = waiting.then(({stdout}) => {
        if (stdout && fs.existsSync(statusFile)) {
          if (!ignoresDecision) setStatus('busy');
          else if (listed.status !== 'waiting') setStatus('waiting', {waitingFor});
        }
        return stdout ? JSON.parse(stdout).hookSpecificOutput.decision : undefined;
      });
      return {id: path.basename(name, '.json'), waiting, decision};
    },
    /** `kill -9`, which leaves the status file behind. */
    async kill() {
      child.kill('SIGKILL');
      await child;
    },
  };
}
