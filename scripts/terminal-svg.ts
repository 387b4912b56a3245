// Draws captured terminal screens as one SVG, animated with CSS, because GitHub runs no script in a picture.
import xterm from '@xterm/headless';

/** A screen with its colour codes, and how long it is shown. */
export interface Frame {
  screen: string;
  durationMs: number;
  /** Shown under the screen. */
  caption: string;
}

const CELL = {width: 8.4, height: 20};
const PADDING = 16;
const CAPTION_HEIGHT = 40;
const FONTS = "ui-monospace,'SF Mono',Menlo,Consolas,'DejaVu Sans Mono',monospace";
const FOREGROUND = '#d8dee9';
const COLOURS = {1: '#f7768e', 2: '#9ece6a', 3: '#e0af68', 4: '#7aa2f7', 5: '#bb9af7', 6: '#7dcfff'};

/** One of the theme's colours, or one from the 6×6×6 cube of a terminal's 256. */
function colourOf(index: number): string {
  const level = (step: number) => (step === 0 ? 0 : 55 + 40 * step);
  const steps = [36, 6, 1].map((weight) => Math.floor((index - 16) / weight) % 6);
  return COLOURS[index] ?? `rgb(${steps.map(level).join(',')})`;
}

function escapeXml(text: string): string {
  return text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

function styleOf(cell): string {
  const colour = cell.isFgDefault() ? '' : ` fill="${colourOf(cell.getFgColor())}"`;
  return `${colour}${cell.isBold() ? ' font-weight="bold"' : ''}${cell.isDim() ? ' opacity=".55"' : ''}`;
}

/** Words in one style, and each other character alone: a font may lack it, and give it another width. */
function runsOf(line) {
  const runs: {column: number; text: string; style: string}[] = [];
  for (let column = 0; column < line.length; column++) {
    const cell = line.getCell(column);
    const [text, style, last] = [cell.getChars().trim(), styleOf(cell), runs.at(-1)];
    if (text === '') continue;
    const continues = last?.style === style && last.column + last.text.length === column;
    if (continues && /^(?:[!-~]+|─+|╌+)$/.test(last.text + text)) last.text += text;
    else runs.push({column, text, style});
  }
  return runs;
}

/** The backgrounds of the selection bar and of the text cursor. */
function drawBackgrounds(line, row: number): string[] {
  const bars: {column: number; cells: number; fill: string}[] = [];
  for (let column = 0; column < line.length; column++) {
    const [cell, last] = [line.getCell(column), bars.at(-1)];
    if (cell.isBgDefault() && !cell.isInverse()) continue;
    const fill = cell.isInverse() ? '#6b7489' : colourOf(cell.getBgColor());
    if (last?.fill === fill && last.column + last.cells === column) last.cells++;
    else bars.push({column, cells: 1, fill});
  }
  return bars.map(({column, cells, fill}) => {
    const [x, y] = [(PADDING + column * CELL.width).toFixed(1), PADDING + row * CELL.height];
    return `<rect x="${x}" y="${y}" width="${(cells * CELL.width).toFixed(1)}" height="${CELL.height}" fill="${fill}"/>`;
  });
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
  if (text.startsWith('╌'))
    return `<path d="M${x} ${y - 4.5}h${(text.length * CELL.width).toFixed(1)}" stroke="${FOREGROUND}" stroke-dasharray="3"${style}/>`;
  if (text.startsWith('─'))
    return `<rect x="${x}" y="${y - 5}" width="${(text.length * CELL.width).toFixed(1)}" height="1"${style}/>`;
  return `<text x="${x}" y="${y}"${style}>${escapeXml(text)}</text>`;
}

async function drawScreen(screen: string, size: {width: number; height: number}) {
  const terminal = new xterm.Terminal({
    cols: size.width,
    rows: size.height,
    convertEol: true,
    allowProposedApi: true,
  });
  await new Promise<void>((written) => terminal.write(screen, written));
  const lines = Array.from({length: size.height}, (_, row) => terminal.buffer.active.getLine(row));
  return {
    backgrounds: lines.flatMap(drawBackgrounds),
    texts: lines.flatMap((line, row) => runsOf(line).map((run) => drawRun(run, row))),
  };
}

/** Stores each element once. Elements that appear in the same frames form a group, named by a 0 or 1 for each frame. */
function groupByFrames(elementsOfFrames: string[][]): Map<string, string> {
  const sets = elementsOfFrames.map((elements) => new Set(elements));
  const groups = new Map<string, string>();
  for (const element of new Set(elementsOfFrames.flat())) {
    const pattern = sets.map((set) => Number(set.has(element))).join('');
    groups.set(pattern, (groups.get(pattern) ?? '') + element);
  }
  return groups;
}

/** The frames in a loop. A viewer that plays no animation, or prefers reduced motion, shows `stillFrame`. */
export async function drawAnimation(
  frames: Frame[],
  {size, title, stillFrame}: {size: {width: number; height: number}; title: string; stillFrame: number},
): Promise<string> {
  const width = Math.round(size.width * CELL.width) + 2 * PADDING;
  const screenHeight = size.height * CELL.height + 2 * PADDING;
  const screens = await Promise.all(frames.map(({screen}) => drawScreen(screen, size)));
  const captions = frames.map(({caption}) => [
    `<text x="50%" y="${screenHeight + 26}" text-anchor="middle" font-size="17" font-weight="bold">${escapeXml(caption)}</text>`,
  ]);
  const layers = [screens.map(({backgrounds}) => backgrounds), screens.map(({texts}) => texts), captions];
  const groups = layers.flatMap((layer) => [...groupByFrames(layer)]);

  const startMs = (index: number) => frames.slice(0, index).reduce((sum, frame) => sum + frame.durationMs, 0);
  const totalMs = startMs(frames.length);
  const keyframes = groups.map(([pattern], index) => {
    const changes = Array.from(pattern, (opacity, frame) =>
      opacity === pattern[frame - 1]
        ? ''
        : `${((100 * startMs(frame)) / totalMs).toFixed(2)}%{opacity:${opacity}}`,
    );
    return `@keyframes g${index}{${changes.join('')}to{opacity:${pattern.at(-1)}}}`;
  });
  const drawn = groups.map(
    ([pattern, elements], index) =>
      `<g class="frames" style="animation-name:g${index}" opacity="${pattern[stillFrame]}">${elements}</g>`,
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${screenHeight + CAPTION_HEIGHT}" width="${width}" role="img">
<title>${escapeXml(title)}</title>
<style>
@media (prefers-reduced-motion:no-preference){.frames{animation:${totalMs}ms step-end infinite}}
${keyframes.join('\n')}
</style>
<rect width="100%" height="100%" rx="10" fill="#2a2f3d"/>
<rect width="100%" height="${screenHeight}" rx="10" fill="#16181f"/>
<g font-family="${FONTS}" font-size="14" fill="${FOREGROUND}">
${drawn.join('\n')}
</g>
</svg>
`;
}
