import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { comparisonSchema } from '../src/shared/comparison';
import { startCli } from './support/cli';

const folder = mkdtempSync(join(tmpdir(), 'stallwatch-test-'));
const at = (name: string): string => join(folder, name);
const compare = (before: string, after: string, ...flags: string[]) =>
  startCli(['compare', '--before', at(before), '--after', at(after), ...flags]).result;
const GATE = ['--fail-if-slower', '5%'];

const JOB = `
import sys, time
for step in range(1, int(sys.argv[1]) + 1):
    time.sleep(float(sys.argv[2]))
    print(f"step {step} loss 0.5", flush=True)
sys.exit(int(sys.argv[3]))`;

describe.skipIf(process.platform !== 'linux')('compare', () => {
  beforeAll(async () => {
    const record = (name: string, repeat: number, ...args: number[]) =>
      startCli([
        'run',
        '--repeat',
        `${repeat}`,
        '--out',
        at(name),
        '--',
        'python3',
        '-c',
        JOB,
        ...args.map(String),
      ]).result;
    // Far enough apart that no load on the machine can blur them.
    await Promise.all([
      record('quick.stall', 3, 100, 0.01, 0),
      record('slow.stall', 3, 4, 0.5, 0),
      record('once.stall', 1, 30, 0.01, 0),
      record('failed.stall', 3, 100, 0.002, 1),
    ]);
  });
  afterAll(() => rmSync(folder, { recursive: true }));

  it('shows a speed-up in a table that fits a terminal', async () => {
    const { status, stdout } = await compare('slow.stall', 'quick.stall', ...GATE);
    expect(status).toBe(0);
    expect(stdout).toMatch(/^● [\d.]+× faster, mean of 3 runs\n {2}By steps per second/);
    for (const label of ['Wall time', 'Steps per second'])
      expect(stdout).toMatch(new RegExp(`^${label} .*±.*±`, 'm'));
    expect(Math.max(...stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
  });

  it('exits 1 on a regression only when asked to, with JSON of the published schema', async () => {
    expect((await compare('quick.stall', 'slow.stall')).status).toBe(0);
    const { status, stdout, stderr } = await compare(
      'quick.stall',
      'slow.stall',
      ...GATE,
      '--json',
      '-',
    );
    expect([status, stderr]).toEqual([1, expect.stringContaining('slower by steps per second')]);
    const { gate, measures } = comparisonSchema.parse(JSON.parse(stdout));
    expect(gate).toMatchObject({ allowedSlowdown: 0.05, regressed: true });
    expect(Math.abs(Math.log2(measures.stepsPerSecond.after!.mean / 2))).toBeLessThan(1);
    expect(stdout).not.toContain(folder);
  });

  it.each([
    ['failed.stall', 'exit code 1'],
    ['once.stall', 'Too few runs'],
  ])('cannot gate on %s', async (file, why) => {
    const { status, stderr } = await compare('slow.stall', file, ...GATE);
    expect([status, stderr.trimEnd().split('\n')]).toEqual([2, [expect.stringContaining(why)]]);
  });

  it('does not call a failed run fast without a gate either', async () => {
    const { status, stdout } = await compare('slow.stall', 'failed.stall');
    expect([status, stdout]).toEqual([0, expect.stringContaining('it failed with exit code 1')]);
    expect(stdout).toMatch(/^● Cannot compare/);
  });

  it('refuses misuse in one line, and replaces no input', async () => {
    writeFileSync(at('log.csv'), 'mine');
    const refusals = await Promise.all([
      startCli(['compare', '--before', at('quick.stall')]).result,
      compare('quick.stall', 'absent.stall'),
      compare('quick.stall', 'slow.stall', '--fail-if-slower', '0.05'),
      compare('quick.stall', 'log.csv', '--json', at('log.csv')),
    ]);
    expect(refusals).toEqual(
      ['needs both sides', 'absent.stall', 'not a percentage', 'would replace'].map((cause) => ({
        status: 2,
        stdout: '',
        stderr: expect.stringMatching(new RegExp(`^stallwatch: .*${cause}.*\n$`)),
      })),
    );
    expect(readFileSync(at('log.csv'), 'utf8')).toBe('mine');
  });
});
