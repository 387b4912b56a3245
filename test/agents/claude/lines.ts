// Transcript lines in the shapes that Claude Code 2.1.358 writes.

export const prompt = (text = 'please') => ({type: 'user', message: {role: 'user', content: text}});

export const interrupt = () => ({
  type: 'user',
  message: {content: [{type: 'text', text: '[Request interrupted by user]'}]},
});

const usage = {
  input_tokens: 10,
  cache_creation_input_tokens: 1000,
  cache_read_input_tokens: 20_000,
  output_tokens: 50,
};
const assistant = (content, stop_reason) => ({
  type: 'assistant',
  message: {model: 'claude-opus-5-6', content, usage, stop_reason},
});

export const reply = (text) => assistant([{type: 'text', text}], 'end_turn');

export const toolUse = (id, name, input) => assistant([{type: 'tool_use', id, name, input}], 'tool_use');

export const callStarted = (toolUseId) => ({type: 'call-started', toolUseId});

export const toolResult = (id, content = 'ok') => ({
  type: 'user',
  message: {content: [{type: 'tool_result', tool_use_id: id, content}]},
});

export const apiError = (text, error) => ({
  type: 'assistant',
  isApiErrorMessage: true,
  error,
  message: {model: '<synthetic>', content: [{type: 'text', text}], usage: {input_tokens: 0}},
});
