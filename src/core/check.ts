/** One finding of `doctor`. */
export interface Check {
  name: string;
  level: 'ok' | 'warning' | 'fault';
  text: string;
  repair?: string;
  /** The repair is a step that only the user can take after `setup`, so `setup` has not failed. */
  isNextStep?: true;
}
