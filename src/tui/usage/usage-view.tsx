import {Text} from 'ink';
import type {ReactElement} from 'react';
import type {Board} from '../../core/board.ts';
import type {Session} from '../../core/session.ts';

export interface UsageViewProps {
  width: number;
  height: number;
  board: Board;
  onJump: (session: Session) => void;
  onClose: () => void;
}

/** The whole screen behind `u`. It takes its own keys, and draws its own footer. */
export function UsageView(_props: UsageViewProps): ReactElement {
  return <Text>usage</Text>;
}
