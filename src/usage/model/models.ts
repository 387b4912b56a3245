/** A cache of one entry, because a scan passes the same id thousands of times in a row. */
let last = {id: '', base: ''};

/** A model's id without what clouds and agents add to it: provider, region, date, revision and window. */
export function baseModel(id: string): string {
  if (id !== last.id) last = {id, base: stripAffixes(id)};
  return last.base;
}

function stripAffixes(id: string): string {
  return id
    .toLowerCase()
    .replace(/^(?:anthropic\/|openai\/|(?:[a-z-]+\.)?anthropic\.)/, '')
    .replace(/\[1m]$/, '')
    .replace(/-v\d+(?::\d+)?$/, '')
    .replace(/[-@](?:\d{8}|\d{4}-\d\d-\d\d)$/, '');
}

/** What an id ends in when a window of a million tokens was chosen. */
export const WIDE_SUFFIX = '[1m]';

/** The base model, plus `WIDE_SUFFIX` if `id` has it. The two variants are compacted at different sizes. */
export function modelWithWindow(id: string): string {
  return id.endsWith(WIDE_SUFFIX) ? baseModel(id) + WIDE_SUFFIX : baseModel(id);
}

/** Whether the id names one of Bedrock's regional endpoints, which cost more than the global one. */
export function isRegional(id: string): boolean {
  return /^(?!global\.)[a-z-]+\.anthropic\./.test(id);
}

/** A base model without its version, such as `claude-opus` or `gpt-sol`. */
export function modelFamily(model: string): string {
  return model.replace(/-[\d.]+/g, '');
}
