export const PAGES = ['overview', 'days', 'models', 'projects', 'sessions'] as const;

/** The spans on the number keys, in days. */
export const SPANS = [
  {name: 'today', days: 1},
  {name: '7 days', days: 7},
  {name: '30 days', days: 30},
  {name: 'all', days: Infinity},
];

/** Where the user is in the usage view. */
export interface Browse {
  page: (typeof PAGES)[number];
  days: number;
  /** How many days before today the span ends. */
  daysBack: number;
  /** The selected session, or on other pages the first line shown. */
  row: number;
}

export const START: Browse = {page: 'overview', days: 7, daysBack: 0, row: 0};

/** Where a key leads. `lastRow` is the furthest that `row` can go, and `pageRows` how many rows are in view. */
export function browse(state: Browse, key: string, lastRow: number, pageRows: number): Browse {
  const {page, days, daysBack} = state;
  const moveTo = (row: number) => ({...state, row: Math.max(0, Math.min(lastRow, row))});
  const move = (by: number) => moveTo(Math.min(state.row, lastRow) + by);
  const turn = (by: number) => ({
    ...state,
    page: PAGES.at((PAGES.indexOf(page) + by) % PAGES.length) ?? page,
    row: 0,
  });
  const respan = (change: Partial<Browse>) => (days === Infinity ? state : {...state, ...change, row: 0});

  const preset = SPANS[Number(key) - 1];
  if (preset) return {...state, days: preset.days, daysBack: 0, row: 0};
  switch (key) {
    case 'tab':
    case 'right':
    case 'l':
      return turn(1);
    case 'shift-tab':
    case 'left':
    case 'h':
      return turn(-1);
    case 'down':
    case 'j':
      return move(1);
    case 'up':
    case 'k':
      return move(-1);
    case 'page-down':
    case ' ':
      return move(pageRows);
    case 'page-up':
      return move(-pageRows);
    case 'g':
      return moveTo(0);
    case 'G':
      return moveTo(lastRow);
    case '[':
      return respan({daysBack: daysBack + days});
    case ']':
      return respan({daysBack: Math.max(0, daysBack - days)});
    case '+':
      return respan({days: days + 1});
    case '-':
      return respan({days: Math.max(1, days - 1)});
    default:
      return state;
  }
}
