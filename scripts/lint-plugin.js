// The linter's own `no-restricted-imports` sees only an import's text, so it cannot tell `src/setup` from an agent's
// `setup` folder. `imports` resolves the path first. docs/contributing.md lists what it enforces.
import path from 'node:path';

const src = path.join(import.meta.dirname, '../src');

const IMPURE_PACKAGE = /^(node:|react|ink$|execa$|ws$|serialport$|@homebridge\/)/;

const relativeToSrc = (file) => path.relative(src, file).replaceAll(path.sep, '/');
const topFolder = (file) => file.split('/')[0];
const isFeatureSettings = (file) => /^(?!settings\/|store\/|system\/).+\/settings\.ts$/.test(file);
const isPure = (file) => topFolder(file) === 'core' || file.includes('/model/') || isFeatureSettings(file);

/** Why `file` may not import `target`, if it may not. Both paths are relative to `src`. */
function findProblem(file, target, {order, entryPoints}) {
  const [from, to] = [topFolder(file), topFolder(target)];
  if (isPure(file) && !isPure(target)) return `Pure code may not import ${target}, which is not pure.`;
  if (from === to || entryPoints.includes(from)) return undefined;
  if (entryPoints.includes(to)) return `A feature may not import the entry point "${to}".`;
  if (!order.includes(from) || !order.includes(to)) return 'Add the new folder to "order" in .oxlintrc.json.';
  if (isFeatureSettings(file) && to !== 'core') return "A feature's settings may import no other feature.";
  if (file.includes('/commands/')) return undefined;
  if (file === 'settings/model/schema.ts' && isFeatureSettings(target)) return undefined;
  if (order.indexOf(to) > order.indexOf(from))
    return `"${from}" may not import "${to}", which comes after it.`;
  return undefined;
}

const imports = {
  meta: {schema: [{type: 'object'}]},
  create(context) {
    const file = relativeToSrc(context.filename);
    function check({source}) {
      const name = source?.value;
      if (typeof name !== 'string') return;
      const message = name.startsWith('.')
        ? findProblem(file, path.posix.join(file, '..', name), context.options[0])
        : isPure(file) && IMPURE_PACKAGE.test(name) && `Pure code may not import ${name}.`;
      if (message) context.report({node: source, message});
    }
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};

const noCurrentDate = {
  create: (context) => ({
    'NewExpression[callee.name="Date"][arguments.length=0]': (node) =>
      context.report({node, message: 'Pure code may not read the clock. Take `nowMs` as an argument.'}),
  }),
};

export default {meta: {name: 'bellboard'}, rules: {imports, 'no-current-date': noCurrentDate}};
