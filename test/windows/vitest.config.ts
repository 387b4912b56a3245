// What `.ci/windows` runs under Wine.
import fs from 'node:fs';
import {defineConfig} from 'vitest/config';

const unitFiles = fs
  .readdirSync('test', {recursive: true, encoding: 'utf8'})
  .map((name) => `test/${name.replaceAll('\\', '/')}`)
  .filter((file) => /\.test\.tsx?$/.test(file) && !/^test\/(e2e|package|windows)\//.test(file));

// Starting a worker is slow under Wine. Files that change nothing outside themselves can share one.
const isPure = (file) => !/sandbox|scratch|stage|replay|platform|\bvi\b/i.test(fs.readFileSync(file, 'utf8'));

const project = (name, include, isolate = true) => ({
  test: {name, include, isolate, testTimeout: 600_000, hookTimeout: 300_000},
});

export default defineConfig({
  test: {
    maxWorkers: '100%',
    projects: [
      project('e2e', ['test/windows/*.test.ts']),
      project(
        'unit',
        unitFiles.filter((file) => !isPure(file)),
      ),
      project('pure', unitFiles.filter(isPure), false),
    ],
  },
});
