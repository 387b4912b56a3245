// The fixtures hold what a plugin heard in the real OpenCode, with a line that names each scenario before its events.
import fs from 'node:fs';
import path from 'node:path';
import {applyEvent} from '../../../src/agents/opencode/model/sessions.ts';
import {createV1Translator, V1_EVENT_TYPES} from '../../../src/agents/opencode/model/v1-events.ts';
import {createV2Translator} from '../../../src/agents/opencode/model/v2-events.ts';

/**
 * Replays a version's recording up to the end of a scenario, and calls `observe` after each event of that scenario.
 * `home` replaces the recording's home folder.
 */
export function replay(version, scenario, observe, home = '/home/dev') {
  const file = path.join(
    import.meta.dirname,
    '../../fixtures/opencode',
    version === 1 ? '1.19.5.jsonl' : '2.2.5.jsonl',
  );
  const text = fs.readFileSync(file, 'utf8').replaceAll('/home/dev', home.replaceAll('\\', '/'));
  const translate = version === 1 ? createV1Translator() : createV2Translator();
  const sessions = new Map();
  let current;
  for (const line of text.trim().split('\n')) {
    const recorded = JSON.parse(line);
    if (recorded.scenario && current === scenario) return;
    current = recorded.scenario ?? current;
    if (recorded.scenario || (version === 1 && !V1_EVENT_TYPES.includes(recorded.type))) continue;
    for (const event of translate(recorded, recorded.atMs)) {
      applyEvent(sessions, event);
      const [root] = sessions.values();
      if (current === scenario) observe({sessions, root, event, nowMs: recorded.atMs});
    }
  }
  if (current !== scenario) throw new Error(`Version ${version} has no scenario ${scenario}.`);
}
