import {defineConfig} from 'vitest/config';

export default defineConfig({
  test: {
    // The default is one fewer than the cores, though these tests mostly wait for other processes.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          name: 'unit',
          include: ['test/**/*.test.{ts,tsx}'],
          exclude: ['test/e2e/**', 'test/package/**', 'test/windows/**', 'test/desktops/**'],
          testTimeout: 60_000,
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.ts'],
          exclude: ['**/node_modules/**'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
        },
      },
      {
        test: {
          name: 'desktops',
          include: ['test/desktops/*.test.ts'],
          testTimeout: 180_000,
          hookTimeout: 120_000,
          expect: {poll: {timeout: 30_000}},
        },
      },
      {
        test: {
          name: 'package',
          include: ['test/package/*.test.ts'],
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
