// Asks the user what only a person can tell.
import {createInterface} from 'node:readline';
import {print, say} from '../../system/prompts.ts';
import {cleanUpAndExit} from './cleanup.ts';

export type CheckAnswer = 'yes' | 'no' | 'repeat' | 'skip';

export type Questions = ReturnType<typeof openQuestions>;

/**
 * Holds the terminal until `close`. So Ctrl-C comes as a key, and does not kill a program that is restoring a colour,
 * and a line that is typed before its question answers nothing.
 */
export function openQuestions() {
  const lines = createInterface({input: process.stdin, output: process.stdout, historySize: 0});
  const exit = () => cleanUpAndExit();
  // Ctrl-Z is ignored, because it would leave a colour on the terminal.
  lines
    .on('close', exit)
    .on('error', exit)
    .on('SIGINT', exit)
    .on('SIGTSTP', () => {});

  let heading: string | undefined;

  /** A section that says nothing gets no heading. */
  function tell(text: string): void {
    if (heading) {
      print();
      say(heading, 'strong');
    }
    heading = undefined;
    say(text);
  }

  /** `choices` maps each word to its meaning. A word's first letter is enough. */
  async function choose<T>(prompt: string, choices: Record<string, T>, until?: Promise<unknown>) {
    // This is Ctrl-U, which drops what was typed before the question.
    lines.write(null, {ctrl: true, name: 'u'});
    lines.setPrompt(`${prompt} `);
    lines.prompt();
    const chosen = await new Promise<T | undefined>((resolve) => {
      lines.on('line', (line) => {
        const typed = line.trim().toLowerCase();
        const found = Object.entries(choices).find(([word]) => typed === word || typed === word[0]);
        if (found) resolve(found[1]);
        else lines.prompt();
      });
      void until?.then(() => resolve(undefined));
    });
    lines.removeAllListeners('line').setPrompt('');
    if (chosen === undefined) print();
    return chosen;
  }

  return {
    startSection: (title: string) => void (heading = title),
    tell,
    /** Enter alone is no answer, since a wrong one changes how alerts are sent. */
    async ask(question: string, {canRepeat = false} = {}): Promise<CheckAnswer> {
      tell(question);
      const prompt = `[y]es, [n]o, ${canRepeat ? '[r]epeat, ' : ''}[s]kip:`;
      const choices: Record<string, CheckAnswer> = {yes: 'yes', no: 'no', skip: 'skip'};
      return (await choose(prompt, canRepeat ? {...choices, repeat: 'repeat'} : choices)) ?? 'skip';
    },
    /** True for Enter, false when the user skips the step, and undefined when `until` resolves first. */
    instruct(instruction: string, until?: Promise<unknown>): Promise<boolean | undefined> {
      tell(instruction);
      return choose('Enter, or [s]kip:', {'': true, skip: false}, until);
    },
    close: () => lines.off('close', exit).close(),
  };
}

/** Runs `attempt` again for as long as the user asks for that. */
export async function untilAnswered(
  attempt: () => Promise<CheckAnswer>,
): Promise<Exclude<CheckAnswer, 'repeat'>> {
  for (;;) {
    const answer = await attempt();
    if (answer !== 'repeat') return answer;
  }
}
