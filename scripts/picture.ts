// Draws docs/board.svg from the real board, running the demo in tmux. Build first; then: npx tsx scripts/picture.ts
import fs from 'node:fs';
import path from 'node:path';
import xterm from '@xterm/headless';
import {pressAfterReading, startBoard} from '../test/support/board.ts';
import {createSandbox, ROOT} from '../test/support/sandbox.ts';
import {createTmux} from '../test/support/tmux.ts';

const SIZE = {width: 132, height: 28};
const CELL = {width: 8.4, height: 20};
const PADDING = 16;
const FONTS = "ui-monospace,'SF Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace";
const FOREGROUND = '#d8dee9';
const COLOURS = {1: '#f7768e', 2: '#9ece6a', 4: '#7aa2f7', 5: '#bb9af7'};

/** One of the theme's colours, or one from the 6×6×6 cube of a terminal's 256. */
function colourOf(index: number): string {
  const level = (step: number) => (step === 0 ? 0 : 55 + 40 * step);
  const steps = [36, 6, 1].map((weight) => Math.floor((index - 16) / weight) % 6);
  return COLOURS[index] ?? `rgb(${steps.map(level).join(',')})`;
}

async function captureDemo(): Promise<string> {
  const sandbox = createSandbox();
  try {
    const board = await startBoard(createTmux(sandbox), {
      args: ['demo'],
      env: {TERM: 'xterm-256color'},
      ...SIZE,
    });
    for (const text of ['3 need you', '7d 31%', 'today $', '! force-push']) await board.waitForText(text);
    await board.press('j', 'j', 'j');
    await board.waitForText('Shall I fix');
    await pressAfterReading(board, '>');
    await board.type('Yes, then open the pull request');
    await board.waitForText('pull request');
    return await board.screen({colors: true});
  } finally {
    await sandbox.dispose();
  }
}

function styleOf(cell): string {
  const colour = cell.isFgDefault() ? '' : ` fill="${colourOf(cell.getFgColor())}"`;
  return `${colour}${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isDim() ? ' opacity=".55"' : ''}`;
}

/** Words in one style, and each other character alone: a font may lack it, and give it another width. */
function runsOf(line) {
  const runs: {column: number; text: string; style: string}[] = [];
  for (let column = 0; column < SIZE.width; column++) {
    const cell = line.getCell(column);
    const [text, style, last] = [cell.getChars().trim(), styleOf(cell), runs.at(-1)];
    if (text === '') continue;
    const continues = last?.style === style && last.column + last.text.length === column;
    if (continues && /^(?:[!-~]+|─+)$/.test(last.text + text)) last.text += text;
    else runs.push({column, text, style});
  }
  return runs;
}

/** The selection bar, which is the only text with a background. */
function drawBackground(line, row: number): string {
  const columns = [...Array(SIZE.width).keys()].filter((column) => !line.getCell(column).isBgDefault());
  if (columns.length === 0) return '';
  const [x, y] = [(PADDING + columns[0] * CELL.width).toFixed(1), PADDING + row * CELL.height];
  const [width, fill] = [
    (columns.length * CELL.width).toFixed(1),
    colourOf(line.getCell(columns[0]).getBgColor()),
  ];
  return `<rect x="${x}" y="${y}" width="${width}" height="${CELL.height}" fill="${fill}"/>`;
}

/** Lines of boxes are drawn as shapes, since a font's own do not join up at this line height. */
const CORNERS = {
  '│': [0, -1, 0, 1],
  '╭': [1, 0, 0, 1],
  '╮': [-1, 0, 0, 1],
  '╰': [1, 0, 0, -1],
  '╯': [-1, 0, 0, -1],
};

function drawCorner({column, text, style}, row: number): string {
  const [x, y] = [PADDING + (column + 0.5) * CELL.width, PADDING + (row + 0.5) * CELL.height + 0.5];
  const point = (right, down) =>
    `${(x + (right * CELL.width) / 2).toFixed(1)} ${y + (down * CELL.height) / 2}`;
  const [fromX, fromY, toX, toY] = CORNERS[text];
  const stroke = style.includes('fill') ? style.replace('fill', 'stroke') : `${style} stroke="${FOREGROUND}"`;
  return `<path d="M${point(fromX, fromY)}Q${point(0, 0)} ${point(toX, toY)}" fill="none"${stroke}/>`;
}

function drawRun({column, text, style}, row: number): string {
  const [x, y] = [(PADDING + column * CELL.width).toFixed(1), PADDING + row * CELL.height + 15];
  if (text in CORNERS) return drawCorner({column, text, style}, row);
  if (text.startsWith('─'))
    return `<rect x="${x}" y="${y - 5}" width="${(text.length * CELL.width).toFixed(1)}" height="1"${style}/>`;
  const escaped = text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `<text x="${x}" y="${y}"${style}>${escaped}</text>`;
}

const terminal = new xterm.Terminal({
  cols: SIZE.width,
  rows: SIZE.height,
  convertEol: true,
  allowProposedApi: true,
});
const screen = await captureDemo();
await new Promise<void>((written) => terminal.write(screen, written));
const rows = Array.from({length: SIZE.height}, (_, row) => {
  const line = terminal.buffer.active.getLine(row);
  return [drawBackground(line, row), ...runsOf(line).map((run) => drawRun(run, row))].join('');
});
const [width, height] = [
  Math.round(SIZE.width * CELL.width) + 2 * PADDING,
  SIZE.height * CELL.height + 2 * PADDING,
];
fs.writeFileSync(
  path.join(ROOT, 'docs/board.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" role="img">
<title>The bellboard demo: six sessions, and a reply being written beside the conversation of one</title>
<rect width="100%" height="100%" rx="10" fill="#16181f"/>
<g font-family="${FONTS}" font-size="14" fill="${FOREGROUND}">
${rows.filter(Boolean).join('\n')}
</g>
</svg>
`,
);
