import {serveStream} from '../server/serve.ts';
import {watchBoard} from '../../sessions/board.ts';
import {watchConversation} from '../../sessions/conversation.ts';
import {ensureSidecar} from '../../store/sidecar/lifecycle.ts';
import {superviseSidecar} from '../../store/sidecar/supervise.ts';
import type {RunCommand} from '../../core/command.ts';
import {AGENT_INFOS} from '../../agents/registry.ts';

export const run: RunCommand = async () => {
  ensureSidecar(AGENT_INFOS);
  // The sidecar delivers answers to Codex, and delivers the alerts while they are not delegated to a client.
  const supervisor = superviseSidecar(AGENT_INFOS);
  await serveStream(process.stdin, process.stdout, watchBoard, watchConversation).finally(() =>
    supervisor.stop(),
  );
};
