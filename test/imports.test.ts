import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from 'vitest';
import { ROOT } from '../scripts/paths.mjs';
import { reportOn } from '../src/core/report';
import { openArchive } from '../src/node/open-archive';
import { ALL_TIME } from '../src/shared/frame';
import { reportOf, scratchFolder, startCli } from './support/cli';
import { dmon, glimpses, queryCsv } from './support/gpu-logs';

const LOGS = join(ROOT, '../shared/traces/nvidia-smi');
const CAPTURES = join(ROOT, '../shared/captures/nvidia-smi');
const CSV = queryCsv(glimpses(600, { gpus: 2 }));

function fileWith(content: string | Buffer): string {
  const path = join(scratchFolder(), 'log');
  writeFileSync(path, content);
  return path;
}

const jsonOf = (...args: string[]) => reportOf(startCli(['report', '--json', '-', ...args]));
const read = async (path: string) => reportOn(await openArchive(path), ALL_TIME);

describe.skipIf(!existsSync(LOGS))('real logs', () => {
  it.each([
    ['rtx3090-vgg16.csv.gz', 2525, 1, 2528.5, 89.84, 'gpu-bound'],
    ['rtx3070-resnet50.csv.gz', 1720, 1, 1721.6, 89.33, 'gpu-bound'],
    ['rtx3090-mobilenet.csv.gz', 2649, 1, 2651.1, 22.96, 'gpu-underfed'],
    ['nanogpt-8gpu.csv.gz', 6240, 8, 265.9, 83.64, 'gpu-bound'],
    ['plato-noheader.csv.gz', 1923, 1, 9637, 1.43, 'idle'],
    ['a40-table-loop.log.gz', 197, 1, 19_736, 19.18, 'gpu-underfed'],
    ['slowfast-repeated-header.csv', 40, 1, null, 94.8, 'gpu-bound'],
  ])('%s', async (name, rows, gpus, seconds, busy, cause) => {
    const { source, machine, durationSeconds, metrics, verdict } = await jsonOf(join(LOGS, name));
    expect([source?.log?.rows, machine.gpus.length, verdict.cause]).toEqual([rows, gpus, cause]);
    expect(durationSeconds && Number(durationSeconds.toFixed(1))).toBe(seconds);
    expect(metrics['gpu.busy']?.mean).toBeCloseTo(busy, 2);
  });

  it('agree on each captured GPU, in all three formats', async () => {
    const folders = readdirSync(CAPTURES).filter((name) => !name.startsWith('stream'));
    expect(folders.length).toBeGreaterThan(5);
    for (const folder of folders) {
      const [csv, table, monitor] = await Promise.all(
        ['query-gpu.csv', 'table.txt', 'dmon.txt'].map((kind) =>
          read(join(CAPTURES, folder, `load.${kind}`)),
        ),
      );
      const [size, degrees] = [
        csv?.metrics['gpu.0.memTotal']?.max,
        csv?.metrics['gpu.0.temperature']?.max ?? NaN,
      ];
      expect(size, folder).toBeGreaterThan(1e9);
      expect(table?.metrics['gpu.0.memTotal']?.max, folder).toBe(size);
      expect(
        Math.abs((monitor?.metrics['gpu.0.temperature']?.min ?? NaN) - degrees),
        folder,
      ).toBeLessThan(10);
      for (const report of [csv, table, monitor])
        expect(report?.verdict.cause === 'unknown', folder).toBe(folder.includes('mig'));
    }
  });
});

describe('a file', () => {
  it.each([
    ['gzipped', gzipSync(CSV)],
    ['with a byte-order mark', `\ufeff${CSV}`],
    ['in UTF-16, as PowerShell writes', Buffer.from(`\ufeff${CSV}`, 'utf16le')],
  ])('is read %s, whatever its name', async (_, content) => {
    const { source, durationSeconds } = await read(fileWith(content));
    expect([source?.log?.rows, durationSeconds]).toEqual([1200, 599]);
  });

  it('is read as far as a cut gzip goes', async () => {
    const { source } = await read(fileWith(gzipSync(CSV).subarray(0, -500)));
    expect(source?.log?.rows).toBeGreaterThan(600);
    expect(source?.notes[0]).toContain('stops short');
  });

  it.each([
    ['empty', '', 'is empty'],
    [
      'binary',
      Buffer.from(Array.from({ length: 999 }, (_, at) => at * 37)),
      'is not a Stallwatch recording',
    ],
    [
      'a damaged gzip',
      Buffer.concat([gzipSync(CSV).subarray(0, 10), Buffer.alloc(99, 255)]),
      'damaged gzip',
    ],
    [
      'a gzip bomb',
      Buffer.concat(Array(3000).fill(gzipSync('utilization.gpu\n5\n'.padEnd(2 ** 20) + '\n'))),
      'unpacks to over',
    ],
  ])('that is %s gets one line', async (_, content, cause) => {
    const { status, stdout, stderr } = await startCli(['report', fileWith(content)]).result;
    expect([status, stdout]).toEqual([2, '']);
    expect(stderr).toMatch(/^stallwatch: ".*log" .*\n$/);
    expect(stderr).toContain(cause);
  });
});

describe('report on a log', () => {
  it('says what it read and what it cannot see', async () => {
    const { stdout } = await startCli(['report', fileWith(CSV)]).result;
    expect(stdout).toContain('2 × NVIDIA RTX A5000 · 9 min 59 s');
    expect(stdout).toMatch(/Read +1,200 rows of nvidia-smi CSV/);
    expect(stdout).toMatch(/Missing +This log shows only the GPUs/);
  });

  it('takes a range only once the log has times', async () => {
    const path = fileWith(dmon(glimpses(100), false));
    expect((await startCli(['report', path, '--to', '1m']).result).stderr).toContain('--interval');
    expect((await jsonOf(path, '--to', '1m', '--interval', '5s')).durationSeconds).toBe(60);
  });

  it('never writes its JSON over the log', async () => {
    const path = fileWith(CSV);
    expect((await startCli(['report', path, '--json', path]).result).status).toBe(2);
    expect(readFileSync(path, 'utf8')).toBe(CSV);
  });
});

describe('report on several runs', () => {
  const run = (from: number) => ({
    span: { from, to: from + 10_000 },
    command: null,
    jobName: null,
    exit: null,
    wallSeconds: null,
    closed: true,
  });
  const contents = {
    title: null,
    hostname: '',
    span: { from: 0, to: 30_000 },
    runs: [run(0), run(20_000)],
    times: 'clock',
    notes: [],
  };
  const details = JSON.stringify({
    contents,
    events: [{ kind: 'mark', time: 24_000, text: 'lr \u001b[2J down' }],
  });
  const csv = `elapsed,seconds,cpu.busy,details\n10,10,5,"${details.replaceAll('"', '""')}"\n30,10,95,{}\n`;

  it('judges the last, and says so, with its marks', async () => {
    const { stdout } = await startCli(['report', fileWith(csv)]).result;
    expect(stdout).toContain('Run 2 of 2');
    expect(stdout).toMatch(/Marks +At 4 s: lr �\[2J down/);
  });

  it.each(['a.json', 'a.md', 'a.html', 'a.trace.json'])(
    'judges the last in %s too',
    async (name) => {
      const out = join(scratchFolder(), name);
      // The first run is the longer, and its job another.
      const row = (end: number, seconds: number, job: string) => `${end},${seconds},${job},5,`;
      const text = csv
        .replace('seconds,', 'seconds,job,pid,')
        .replace('10,10,5,', row(10, 10, 'earlier,1'))
        .replace('30,10,95,', row(30, 8, 'later,2'));
      await startCli(['export', fileWith(text), '--out', out]).result;
      expect(readFileSync(out, 'utf8')).toMatch(/later \(PID 2\)|"name": "later"/);
    },
  );

  it('keeps the secrets and homes of marks out of its JSON', async () => {
    const path = fileWith(csv.replace(' down', ' /home/kwame/x token=s3cret'));
    expect((await jsonOf(path)).marks?.[0]?.text).toMatch(/ ~\/x token=\*\*\*$/);
  });

  it('judges another by its number, or refuses it', async () => {
    const path = fileWith(csv);
    expect(await jsonOf(path, '--run', '1')).toMatchObject({
      source: { run: { number: 1, of: 2 } },
      metrics: { 'cpu.busy': { mean: 5 } },
      marks: [],
    });
    expect((await startCli(['report', path, '--run', '3']).result).stderr).toContain(
      'Choose from 1 to 2',
    );
  });
});
