// What `.ci/windows` runs under Wine.
import fs from 'node:fs';
import {defineConfig} from 'vitest/config';
import main from '../../vitest.config.ts';

const {include, exclude} = (main.test.projects as any[]).find(({test}) => test.name === 'unit').test;
const unitFiles = fs.globSync(include, {exclude}).map((file) => file.replaceAll('\\', '/'));

// Starting a worker is slow under Wine. Files that change nothing outside themselves can share one.
const isPure = (file) => !/sandbox|scratch|stage|replay|platform|\bvi\b/i.test(fs.readFileSync(file, 'utf8'));

const project = (name, files, isolate = true) => ({
  test: {name, include: files, isolate, testTimeout: 600_000, hookTimeout: 300_000},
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
