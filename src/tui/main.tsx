import {render, Text} from 'ink';

export function show(): void {
  render(<Text>bellboard</Text>);
}
