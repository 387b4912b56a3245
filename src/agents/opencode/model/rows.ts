// A terminal shows one session at a time, and the ones that the user has left go on. This decides which have rows.

export interface ReportedRow {
  /** Tells the rows of one terminal apart, and stays the same for a row's life. */
  index: number;
  /** Null on the start screen. */
  sessionId: string | null;
  isInFront: boolean;
}

/**
 * The rows once the terminal shows this session. The session that it showed before keeps its row if `keepsRow` says so.
 * Otherwise the new session takes that row over, so that the row's number stays.
 */
export function showInRows(
  rows: ReportedRow[],
  sessionId: string | null,
  keepsRow: (sessionId: string) => boolean,
  unusedIndex: number,
): ReportedRow[] {
  const left = rows.find((row) => row.isInFront && (row.sessionId === null || !keepsRow(row.sessionId)));
  const index = (rows.find((row) => row.sessionId === sessionId) ?? left)?.index ?? unusedIndex;
  const others = rows.filter((row) => row !== left && row.index !== index);
  return [{index, sessionId, isInFront: true}, ...others.map((row) => ({...row, isInFront: false}))];
}
