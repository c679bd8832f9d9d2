// Each round records five sides: A, B, C and D of one job, and S with 15% more work in each step.
// A against B and C against D are the comparisons of the job with itself, and share no run. D against
// S is the slowdown, so D serves once in each of the two counts. The sides take turns, as in the CI
// recipe; with --series each is one `run --repeat`, which a machine's drift can set apart.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { max, median, min } from 'simple-statistics';
import { DIST, ROOT } from '../scripts/paths.mjs';
import { CACHE_DIR } from '../src/cli/electron-runtime.mjs';
import { comparisonSchema, type Comparison } from '../src/shared/comparison';
import type { Benchmark } from './benchmark';
import { python } from './python-job';

const RUNS = 5;
const BATCH = 100_000;
const SLOWDOWN = 1.15;
const WORK = { a: 1, b: 1, c: 1, d: 1, s: SLOWDOWN };
const MOST_FALSE = 2 / 40;
const LEAST_CAUGHT = 18 / 20;
/** One comparison a line, with every run's figures. */
const LOG = join(CACHE_DIR, 'compare-bench.jsonl');

function stallwatch(args: string[], statuses: number[]): { stdout: string; status: number | null } {
  const result = spawnSync(process.execPath, [join(DIST, 'cli.cjs'), ...args], {
    encoding: 'utf8',
  });
  if (statuses.includes(result.status ?? NaN)) return result;
  throw new Error(`stallwatch ${args[0]} failed: ${result.stderr.trim().split('\n').at(-1)}`);
}

function recordRound(folder: string, repeat: number): Record<keyof typeof WORK, string[]> {
  const files = { a: [], b: [], c: [], d: [], s: [] } as ReturnType<typeof recordRound>;
  for (let turn = 0; turn < RUNS / repeat; turn++) {
    for (const side of Object.keys(WORK) as (keyof typeof WORK)[]) {
      const path = join(folder, `${side}-${turn}.stall`);
      const job = [python(), join(ROOT, 'bench/jobs/fitting.py'), (BATCH * WORK[side]).toFixed(0)];
      stallwatch(['run', '--repeat', String(repeat), '--out', path, '--', ...job], [0]);
      files[side].push(path);
    }
  }
  return files;
}

interface Judged {
  comparison: Comparison;
  failed: boolean;
}

function gate(kind: 'same' | 'slower', before: string[], after: string[]): Judged {
  const sides = ['--before', ...before, '--after', ...after];
  const { stdout, status } = stallwatch(
    ['compare', ...sides, '--fail-if-slower', '5%', '--json', '-'],
    [0, 1],
  );
  const comparison = comparisonSchema.parse(JSON.parse(stdout));
  if (comparison.basis !== 'stepsPerSecond') throw new Error('The job’s steps were not timed.');
  appendFileSync(LOG, `${JSON.stringify({ kind, status, comparison })}\n`);
  console.log(`  ${kind.padEnd(6)}  exit ${status}  ${comparison.gate?.reason}`);
  return { comparison, failed: status === 1 };
}

function describeNoise(same: Judged[], slower: Judged[]): string[] {
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  const range = (shares: number[]): string =>
    `median ${percent(median(shares))}, from ${percent(min(shares))} to ${percent(max(shares))}`;
  const slowdowns = (all: Judged[]): number[] =>
    all.map(({ comparison }) => 1 / (comparison.speedup?.mean ?? NaN) - 1);
  const spreads = same
    .map(({ comparison }) => comparison.measures.stepsPerSecond)
    .flatMap(({ before, after }) => [before, after])
    .map((estimate) => (estimate?.deviation ?? NaN) / (estimate?.mean ?? NaN));
  return [
    `Standard deviation of the runs of one side: ${range(spreads)}`,
    `Slowdown measured where there is none: ${range(slowdowns(same))}`,
    `Slowdown measured for ${percent(SLOWDOWN - 1)} more work: ${range(slowdowns(slower))}`,
    `Every run’s figures: ${LOG}`,
  ];
}

/** How often `compare --fail-if-slower 5%` is wrong about a real job on this machine. */
export const compare: Benchmark = async (stage, { rounds, series }) => {
  writeFileSync(LOG, '');
  const same: Judged[] = [];
  const slower: Judged[] = [];
  for (let round = 0; round < rounds; round++) {
    const { a, b, c, d, s } = recordRound(
      mkdtempSync(join(stage.dir, 'round-')),
      series ? RUNS : 1,
    );
    same.push(gate('same', a, b), gate('same', c, d));
    slower.push(gate('slower', d, s));
    // Lets a Ctrl-C be heard.
    await new Promise(setImmediate);
  }
  for (const line of describeNoise(same, slower)) console.log(`  ${line}`);

  const [falsely, caught] = [same, slower].map(
    (all) => all.filter(({ failed }) => failed).length,
  ) as [number, number];
  const what = `compare, ${series ? 'in series' : 'by turns'}`;
  return [
    {
      what: `${what}: false regressions of a job against itself`,
      figure: `${falsely} of ${same.length}`,
      target: '≤ 2 of 40',
      met: falsely / same.length <= MOST_FALSE,
    },
    {
      what: `${what}: a 15% slowdown caught, ${RUNS} runs a side`,
      figure: `${caught} of ${slower.length}`,
      target: '≥ 18 of 20',
      met: caught / slower.length >= LEAST_CAUGHT,
    },
  ];
};
