// The list's share of a frame, with as many sessions as the board allows.
import {initialModel} from '../../src/tui/update/update.ts';
import {layoutList} from '../../src/tui/view/list.ts';
import {aBoard, aSession} from '../../test/support/builders.ts';
import type {Case} from '../kit.ts';

const SESSIONS = 1000;
const FRAMES = 200;

const measure: Case = async () => {
  const sessions = Array.from({length: SESSIONS}, (_, index) => {
    const name = `repository-${index % 100}`;
    const repository = {name, path: `/work/${name}`, isWorktree: index % 3 === 0};
    return aSession({
      id: `s${index}`,
      number: index + 1,
      label: `project-${index}`,
      title: `Task ${index}`,
      repository,
    });
  });
  const size = {width: 100, height: 40};
  const model = initialModel({
    mode: 'board',
    board: aBoard({sessions}),
    beacon: '',
    size,
    nowMs: 0,
    home: '',
  });
  return (['urgency', 'repository'] as const).map((grouping) => {
    const startMs = performance.now();
    // Each frame gets a new board, so that nothing is reused from the frame before.
    for (let frame = 0; frame < FRAMES; frame++)
      layoutList({...model, grouping, board: {...model.board}}, size);
    const value = (performance.now() - startMs) / FRAMES;
    return {name: `Laying out a changed list of 1,000 sessions by ${grouping}`, value, unit: 'ms'};
  });
};

export default measure;
