import {PassThrough} from 'node:stream';
import {setImmediate} from 'node:timers/promises';
import fc from 'fast-check';
import {expect, test} from 'vitest';
import {readInput} from '../../../src/tui/runtime/input.ts';
import {waitFor} from '../../support/wait.ts';

async function read(...chunks) {
  const stream = new PassThrough();
  const got = {keys: [] as any[], pastes: [] as string[], mouse: [] as any[], focus: [] as boolean[]};
  readInput(stream, {
    onKey: (key) => got.keys.push(key),
    onPaste: (text) => got.pastes.push(text),
    onMouse: (mouse) => got.mouse.push(mouse),
    onFocus: (focused) => got.focus.push(focused),
  });
  for (const chunk of chunks) {
    await setImmediate();
    stream.write(chunk);
  }
  await setImmediate();
  return got;
}

test('keys get the names of the key table', async () => {
  const {keys} = await read(
    'y',
    'N',
    '?',
    ' ',
    '\r',
    '\n',
    '\t',
    '\u001B[Z',
    '\u001B[B',
    '\u007F',
    '\u0003',
    '\u001Bz',
    '\u001By',
  );
  expect(keys.map(({name}) => name).join(' ')).toBe(
    'y N ? space enter ctrl-j tab shift-tab down backspace ctrl-c alt-z alt-y',
  );
  expect(keys.some(({burst}) => burst)).toBe(false);
});

test.each([
  [['g', 'o on\r'], true],
  [['\u001B[200~one\rtwo\u001B[201~\r'], true],
  [['one\rtwo\r'], false],
  [['one\r2'], false],
  [['a pasted line that is long\r'], false],
  [['a pasted line that is lo', 'ng\r'], false],
])('an Enter in %j ends typing: %s', async (chunks, expected) => {
  const {keys} = await read(...chunks);
  expect(keys.some(({endsTyping}) => endsTyping)).toBe(expected);
});

test('a lone Esc arrives', async () => {
  const {keys} = await read('\u001B');
  expect(await waitFor(() => keys[0])).toMatchObject({name: 'escape'});
});

test('keys of one read are a burst, but a focus report beside a key is not', async () => {
  const {keys, focus} = await read('yn', '\u001B[Iy', '\u001B[O');
  expect(keys.map(({burst}) => burst)).toEqual([true, true, false]);
  expect(focus).toEqual([true, false]);
});

test('a marked paste gives clean text and no key, however it is split', async () => {
  const {keys, pastes} = await read('\u001B[200~y', '\r', 'n\u0007\u001B[2J', '\u001B[201~');
  expect({keys, pastes}).toEqual({keys: [], pastes: ['y\nn']});
});

test('a paste that holds its own end mark cannot smuggle a key out', async () => {
  const {keys} = await read('\u001B[200~a\u001B[201~y\u001B[201~');
  expect(keys.filter(({burst}) => !burst)).toEqual([]);
});

test('random bytes never give text that a terminal would act on', async () => {
  const property = fc.asyncProperty(fc.uint8Array({maxLength: 40}), async (bytes) => {
    const {keys, pastes} = await read(bytes);
    expect([...keys.map(({text}) => text), ...pastes].join('')).not.toMatch(/\p{Cc}/u);
  });
  await fc.assert(property, {seed: 1});
});

test('a paste keeps its lines and tabs, and its place among the keys of one read', async () => {
  const [stream, order] = [new PassThrough(), [] as unknown[]];
  const record = (input) => void order.push(input);
  readInput(stream, {onKey: record, onPaste: record, onMouse: record, onFocus: record});
  stream.write('>\u001B[200~a\r\n\tb\rc\u001B[201~\u001B\r');
  await setImmediate();
  expect(order).toMatchObject([{name: '>', burst: true}, 'a\n\tb\nc', {name: 'alt-enter'}]);
});

test('mouse reports give no keys, however they are split', async () => {
  const {keys, mouse} = await read(
    '\u001B[<0;12',
    '1;5M\u001B[<0;121;5my',
    '\u001B[<2;1;1M\u001B[<32;1;1M\u001B[<66;1;1M',
    '\u001B[<65;3;4M\u001B[<65;3;4M',
    '\u001B[M`y"',
  );
  expect(keys).toEqual([{name: 'y', text: 'y', burst: false}]);
  expect(mouse).toEqual([
    {kind: 'click', x: 120, y: 4},
    {kind: 'wheel', steps: 2, x: 2, y: 3},
    {kind: 'wheel', steps: -1, x: 88, y: 1},
  ]);
});

test('a mouse report that breaks off swallows no key', async () => {
  expect((await read('\u001B[<0;1', '\u0003', '1')).keys.map(({name}) => name)).toEqual(['ctrl-c', '1']);
});
