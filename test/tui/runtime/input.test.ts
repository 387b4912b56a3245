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
