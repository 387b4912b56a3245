import fc from 'fast-check';

/** One of these values, with any JSON in the place of a few of its parts, at any depth. */
export function mangled(...values): fc.Arbitrary<any> {
  const mangle = (value) => {
    const isNest = typeof value === 'object' && value !== null;
    const parts = isNest && Object.entries(value).map(([key, part]) => [key, mangle(part)]);
    const same = !parts
      ? fc.constant(value)
      : Array.isArray(value)
        ? fc.tuple(...parts.map(([, part]) => part))
        : fc.record(Object.fromEntries(parts));
    return fc.oneof({arbitrary: same, weight: 9}, {arbitrary: fc.jsonValue({maxDepth: 1}), weight: 1});
  };
  return fc.oneof(...values.map(mangle));
}
