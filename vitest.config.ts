import { defineConfig } from 'vitest/config';

// These need something that a fresh machine lacks: Google's recordings, redis-server, Chromium, npm's registry.
const extras = ['recordings', 'redis', 'browser', 'installs'];

// Their tests start programs and play whole stories, on a machine that may have two cores.
const EXTRAS_MS = 120_000;

export default defineConfig({
  test: {
    env: { METADATA_SERVER_DETECTION: 'none' },
    testTimeout: 30_000,
    hookTimeout: 30_000,
    // Most tests wait on loopback, not on a core.
    maxWorkers: 4,
    expect: { requireAssertions: true, poll: { timeout: 10_000, interval: 20 } },
    projects: [
      {
        extends: true,
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: extras.map((name) => `test/${name}/**`) },
      },
      ...extras.map((name) => ({
        extends: true as const,
        test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: EXTRAS_MS },
      })),
    ],
  },
});
