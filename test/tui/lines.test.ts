import {render} from 'ink-testing-library';
import {createElement} from 'react';
import {expect, test} from 'vitest';
import {Lines} from '../../src/tui/main.tsx';
import {span} from '../../src/core/terminal-text/line.ts';
import {aRequest} from '../support/builders.ts';
import {asking, openBoard} from './driver.ts';

test('Ink draws the very lines of the first paint, so nothing moves when it takes over', () => {
  const painted = openBoard([asking(aRequest(), {label: '결제 🚀'})]).lines();
  const {lastFrame, unmount} = render(createElement(Lines, {lines: painted.map((text) => [span(text)])}));
  expect(lastFrame()?.split('\n')).toEqual(painted);
  unmount();
});
