import {MINUTE_MS} from '../../core/time.ts';
import {type Run, run, type RunResult} from '../../system/run.ts';
import {askAppleScript} from './osascript.ts';

/** No pid or pane id is used again this soon. */
const LAYOUT_MS = MINUTE_MS;

type Outputs = Map<string, Promise<RunResult>>;

/** Keeps the output of programs from one presence probe to the next, on platforms where starting them is costly. */
export class ProbeCache {
  /** How many programs the latest probe started that the next one may have to start again. */
  repeatedStarts = 0;
  /** Which terminal and pane each process is in. */
  #layout: Outputs = new Map();
  #layoutKey = '';
  #layoutAtMs = -Infinity;
  /** Which pane or tab is selected, as tmux, zellij, kitty or WezTerm tell it. */
  #selection: Outputs = new Map();

  /** Gives the `run` for one probe. `layoutKey` changes when the processes that are asked about do. */
  startProbe(layoutKey: string): Run {
    if (layoutKey !== this.#layoutKey || Math.abs(Date.now() - this.#layoutAtMs) >= LAYOUT_MS) {
      this.#layout = new Map();
      this.#layoutKey = layoutKey;
      this.#layoutAtMs = Date.now();
    }
    this.repeatedStarts = 0;
    const thisProbe: Outputs = new Map();
    return (...call) => {
      const key = JSON.stringify(call);
      const output = thisProbe.get(key) ?? this.#run(key, call);
      thisProbe.set(key, output);
      return output;
    };
  }

  /** Call this when the user may have selected another pane or tab. */
  forgetSelection(): void {
    this.#selection = new Map();
  }

  async #run(key: string, call: Parameters<Run>): Promise<RunResult> {
    const [program, args] = call;
    if (program === 'osascript' && args.length === 2) return runInHelper(args[1] ?? '');
    const known = this.#layout.get(key) ?? this.#selection.get(key);
    if (known) return known;

    const output = run(...call);
    // The list of all command lines is not part of the layout, because it tells which zellij clients are attached.
    const isLayout =
      program === 'ps' ? !args.includes('-axww') : program === 'lsappinfo' || args.includes('list-panes');
    const outputs = isLayout ? this.#layout : this.#selection;
    // `ioreg` gives the idle time, by which the caller decides whether the selection may have changed.
    if (program !== 'ioreg') outputs.set(key, output);
    const {ok} = await output;
    if (!ok) outputs.delete(key);
    if (!ok || !isLayout) this.repeatedStarts++;
    return output;
  }
}

/** Does what `osascript -e SOURCE` does, without starting a process. */
async function runInHelper(source: string): Promise<RunResult> {
  const text = await askAppleScript(source);
  const ok = text !== undefined;
  return {ok, stdout: text ?? '', reason: ok ? '' : 'osascript gave no answer', missing: false};
}
