import { defineConfig } from 'vitest/config';

const realPrograms = { testTimeout: 60_000, hookTimeout: 60_000, expect: { poll: { timeout: 15_000, interval: 25 } } };

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts'], setupFiles: ['test/fixtures/seed.ts'], ...realPrograms } },
      { test: { name: 'e2e', include: ['test/**/*.test.ts'], exclude: ['test/slow/**'], ...realPrograms } },
      { test: { name: 'slow', include: ['test/slow/**/*.test.ts'], ...realPrograms, testTimeout: 600_000 } },
    ],
  },
});
