// Draws docs/board.svg from the real board, running the demo in tmux. Build first; then: npx tsx scripts/picture.ts
import fs from 'node:fs';
import path from 'node:path';
import xterm from '@xterm/headless';
import {startBoard} from '../test/support/board.ts';
import {createSandbox, ROOT} from '../test/support/sandbox.ts';
import {createTmux} from '../test/support/tmux.ts';

const SIZE = {width: 116, height: 18};
const CELL = {width: 8.4, height: 20};
const PADDING = 16;
const FONTS = "ui-monospace,'SF Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace";
const FOREGROUND = '#d8dee9';
const COLOURS = {1: '#f7768e', 2: '#9ece6a', 4: '#7aa2f7', 5: '#bb9af7', 6: '#7dcfff', 172: '#e8a33d'};

async function captureDemo(): Promise<string> {
  const sandbox = createSandbox();
  try {
    const board = await startBoard(createTmux(sandbox), {args: ['demo'], ...SIZE});
    for (const text of ['Which licence', '7d 31%', 'today $', '! force-push']) await board.waitForText(text);
    return await board.screen({colors: true});
  } finally {
    await sandbox.dispose();
  }
}

function styleOf(cell): string {
  const colour = cell.isFgDefault() ? '' : ` fill="${COLOURS[cell.getFgColor()]}"`;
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

function drawRun({column, text, style}, row: number): string {
  const [x, y] = [(PADDING + column * CELL.width).toFixed(1), PADDING + row * CELL.height + 15];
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
const rows = Array.from({length: SIZE.height}, (_, row) =>
  runsOf(terminal.buffer.active.getLine(row))
    .map((run) => drawRun(run, row))
    .join(''),
);
const [width, height] = [
  Math.round(SIZE.width * CELL.width) + 2 * PADDING,
  SIZE.height * CELL.height + 2 * PADDING,
];
fs.writeFileSync(
  path.join(ROOT, 'docs/board.svg'),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" width="${width}" role="img">
<title>The bellboard demo: six sessions, one of which asks to force-push</title>
<rect width="100%" height="100%" rx="10" fill="#16181f"/>
<g font-family="${FONTS}" font-size="14" fill="${FOREGROUND}">
${rows.filter(Boolean).join('\n')}
</g>
</svg>
`,
);
