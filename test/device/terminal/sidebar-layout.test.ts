import {expect, test} from 'vitest';
import {layoutWithout} from '../../../src/device/terminal/tmux/sidebar/layout.ts';

// tmux 3.3a printed these two, before and after the sidebar %5 opened.
const BEFORE = 'ca07,140x29,0,0{96x29,0,0,0,43x29,97,0[43x21,97,0,1,43x7,97,22,2]}';
const DOCKED = '969a,140x29,0,0{72x29,0,0,0,32x29,73,0[32x21,73,0,1,32x7,73,22,2],34x29,106,0,5}';
const SIZE = {width: 140, height: 29};
const PANES = ['%0', '%1', '%2'];

test("the user's layout comes back unchanged, with tmux's checksum", () => {
  expect(layoutWithout(BEFORE, '%5', SIZE, PANES)).toBe(BEFORE);
});

test("the sidebar's columns are shared out in proportion", () => {
  expect(layoutWithout(DOCKED, '%5', SIZE, PANES)).toBe(BEFORE);
});

test('a layout is scaled to a window that was resized', () => {
  expect(layoutWithout(BEFORE, '%5', {width: 70, height: 13}, PANES)?.slice(5)).toBe(
    '70x13,0,0{48x13,0,0,0,21x13,49,0[21x9,49,0,1,21x3,49,10,2]}',
  );
});

test('a layout that would swap panes, lose one or leave one no room is not used', () => {
  expect(layoutWithout(BEFORE, '%5', SIZE, ['%1', '%0', '%2'])).toBeUndefined();
  expect(layoutWithout(BEFORE, '%5', SIZE, [...PANES, '%7'])).toBeUndefined();
  expect(layoutWithout(BEFORE, '%5', {width: 140, height: 2}, PANES)).toBeUndefined();
  expect(layoutWithout('', '%5', SIZE, PANES)).toBeUndefined();
});
