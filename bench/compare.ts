// Each round records five series in a row: A, B, C and D of one job, then S with 15% more work in
// each step. A against B and C against D are the comparisons of the job with itself, and share no
// run. D against S is the slowdown, so D serves once in each of the two counts.
import { spawnSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { max, median, min } from 'simple-statistics';
import { DIST, ROOT } from '../scripts/paths.mjs';
import { CACHE_DIR } from '../src/cli/electron-runtime.mjs';
import { comparisonSchema, type Comparison } from '../src/shared/comparison';
import type { Benchmark } from './benchmark';

const RUNS = 5;
const BATCH = 100_000;
const SLOWDOWN = 1.15;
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

function recordSeries(path: string, batch: number): string {
  const job = ['python3', join(ROOT, 'bench/jobs/fitting.py'), String(Math.round(batch))];
  stallwatch(['run', '--repeat', String(RUNS), '--out', path, '--', ...job], [0]);
  return path;
}

interface Judged {
  comparison: Comparison;
  failed: boolean;
}

function gate(kind: 'same' | 'slower', before: string, after: string): Judged {
  const sides = ['--before', before, '--after', after];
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
    `Standard deviation of the runs of one series: ${range(spreads)}`,
    `Slowdown measured where there is none: ${range(slowdowns(same))}`,
    `Slowdown measured for ${percent(SLOWDOWN - 1)} more work: ${range(slowdowns(slower))}`,
    `Every run’s figures: ${LOG}`,
  ];
}

/** How often `compare --fail-if-slower 5%` is wrong about a real job on this machine. */
export const compare: Benchmark = async (stage, { rounds }) => {
  writeFileSync(LOG, '');
  const same: Judged[] = [];
  const slower: Judged[] = [];
  for (let round = 0; round < rounds; round++) {
    const series = (name: string, batch = BATCH): string =>
      recordSeries(join(stage.dir, `${round}-${name}.stall`), batch);
    const [a, b, c, d] = [series('a'), series('b'), series('c'), series('d')];
    const slow = series('s', BATCH * SLOWDOWN);
    same.push(gate('same', a, b), gate('same', c, d));
    slower.push(gate('slower', d, slow));
    // Lets a Ctrl-C be heard.
    await new Promise(setImmediate);
  }
  for (const line of describeNoise(same, slower)) console.log(`  ${line}`);

  const [falsely, caught] = [same, slower].map(
    (all) => all.filter(({ failed }) => failed).length,
  ) as [number, number];
  return [
    {
      what: 'compare: false regressions of a job against itself',
      figure: `${falsely} of ${same.length}`,
      target: '≤ 2 of 40',
      met: falsely / same.length <= MOST_FALSE,
    },
    {
      what: `compare: a 15% slowdown caught, ${RUNS} runs a side`,
      figure: `${caught} of ${slower.length}`,
      target: '≥ 18 of 20',
      met: caught / slower.length >= LEAST_CAUGHT,
    },
  ];
};
