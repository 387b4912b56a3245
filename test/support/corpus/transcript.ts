import {DAY_MS, SECOND_MS} from '../../../src/core/time.ts';

const ADVISOR_MODEL = 'claude-fable-5-1';

/** A reply's `usage`, as Claude Code records it. */
export function usageOf({
  input = 0,
  output = 0,
  write5m = 0,
  write1h = 0,
  read = 0,
  searches = 0,
  speed = 'standard',
}): any {
  return {
    input_tokens: input,
    cache_creation_input_tokens: write5m + write1h,
    cache_read_input_tokens: read,
    output_tokens: output,
    server_tool_use: {web_search_requests: searches, web_fetch_requests: 0},
    service_tier: 'standard',
    cache_creation: {ephemeral_1h_input_tokens: write1h, ephemeral_5m_input_tokens: write5m},
    inference_geo: '',
    iterations: [],
    speed,
  };
}

/**
 * One made-up transcript of a session, or with an `agentId` of its subagent. Line sizes follow public transcripts:
 * tool results are about 60% of the bytes, replies about 20%, and the rest is bookkeeping.
 */
export function createTranscript({dice, nowMs, traps, count}, session, model, agentId?) {
  const {between, chance, skewed, text} = dice;
  const transcript = {
    session,
    model,
    agentId,
    records: [] as any[],
    context: 0,
    prompt,
    reply,
    result,
    step,
    lastReply,
  };

  function add(fields) {
    session.atMs = Math.min(nowMs, session.atMs + between(50, 3 * SECOND_MS));
    transcript.records.push({
      parentUuid: transcript.records.at(-1)?.uuid ?? null,
      isSidechain: agentId !== undefined,
      agentId,
      ...fields,
      uuid: dice.uuid(),
      timestamp: new Date(session.atMs).toISOString(),
      userType: 'external',
      entrypoint: 'cli',
      cwd: session.cwd,
      sessionId: session.id,
      version: '2.1.358',
      gitBranch: 'main',
    });
  }

  function prompt() {
    add({type: 'user', message: {role: 'user', content: text(200, 1, 8000)}});
  }

  function nextUsage() {
    const write = transcript.context === 0 ? between(12_000, 30_000) : skewed(900, 1.2, 40_000);
    const usage = usageOf({
      input: between(1, 12),
      output: skewed(250, 1.1, 30_000),
      [agentId ? 'write5m' : 'write1h']: write,
      read: transcript.context,
      searches: chance(0.005) ? between(1, 3) : 0,
      speed: session.fast && !agentId ? 'fast' : 'standard',
    });
    transcript.context += write;
    if (chance(0.003)) {
      const advice = usageOf({input: transcript.context, output: between(500, 5000)});
      usage.iterations = [
        {type: 'message', ...usage, iterations: undefined},
        {type: 'advisor_message', model: ADVISOR_MODEL, ...advice, iterations: undefined},
      ];
    }
    return usage;
  }

  /** One reply, written as a line for each block. Only the last is sure to hold the final usage. */
  function reply(tool) {
    // The truth is by UTC day, so no reply crosses midnight.
    if (DAY_MS - (session.atMs % DAY_MS) < 30 * SECOND_MS) session.atMs += 30 * SECOND_MS;
    const usage = nextUsage();
    const input = {command: text(150, 1.4, 60_000), ...(traps && chance(0.01) && {id: null})};
    const call = {type: 'tool_use', id: dice.apiId('toolu'), name: tool, input};
    const blocks = [
      chance(0.6) && {type: 'thinking', thinking: text(250, 1.2, 20_000), signature: dice.hex(300)},
      chance(0.5) && {type: 'text', text: text(120, 1.2, 10_000)},
      call,
    ];
    const [id, requestId] = [dice.apiId('msg'), session.gateway ? undefined : dice.apiId('req')];
    const isStreamed = chance(0.5);
    for (const block of blocks.filter(Boolean)) {
      const isPartial = isStreamed && block !== call;
      const message = {
        model,
        id,
        type: 'message',
        role: 'assistant',
        content: [block],
        stop_reason: isPartial ? null : 'tool_use',
        stop_sequence: null,
        usage: isPartial ? {...usage, output_tokens: 1, iterations: []} : usage,
      };
      add({message, requestId, type: 'assistant'});
    }
    count(session.atMs, model, usage);
    if (usage.iterations[1]) count(session.atMs, ADVISOR_MODEL, usage.iterations[1]);
    return call.id;
  }

  function result(toolUseId, extra = {}) {
    const content = text(1000, 1.85, 450_000);
    const message = {role: 'user', content: [{tool_use_id: toolUseId, type: 'tool_result', content}]};
    add({type: 'user', message, toolUseResult: {stdout: content, stderr: '', ...extra}});
  }

  function step() {
    result(reply('Bash'));
    for (let left = between(0, 4); left > 0; left--)
      add({type: 'attachment', attachment: {type: 'reminder', content: text(450, 1.3, 60_000)}});
    if (chance(0.004)) {
      const content = [{type: 'text', text: 'API Error: overloaded'}];
      const message = {id: dice.uuid(), model: '<synthetic>', role: 'assistant', usage: usageOf({}), content};
      add({type: 'assistant', message, isApiErrorMessage: true});
    }
    if (transcript.context > 400_000) {
      add({
        type: 'system',
        subtype: 'compact_boundary',
        compactMetadata: {trigger: 'auto', preTokens: transcript.context},
      });
      transcript.context = 0;
    }
  }

  function lastReply() {
    return transcript.records.findLast(({type}) => type === 'assistant');
  }

  return transcript;
}
