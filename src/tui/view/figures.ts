export const formatUsd = (usd: number) => `$${usd.toFixed(2)}`;
export const formatTokens = (tokens: number) => `${Math.round(tokens / 1000)}k`;
