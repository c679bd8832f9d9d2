import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['src/**/*.test.ts'] } },
      {
        // These load the machine and then read it, so they run alone, after the others.
        test: {
          name: 'system',
          include: ['test/**/*.test.ts'],
          setupFiles: ['test/support/data-folder.ts'],
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 60_000,
          hookTimeout: 60_000,
        },
      },
    ],
  },
});
