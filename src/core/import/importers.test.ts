import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { extend, JOB } from '../../../test/support/frames';
import {
  dmon,
  glimpses,
  importText,
  queryCsv,
  reportOnText,
  tables,
} from '../../../test/support/gpu-logs';
import { ALL_TIME } from '../../shared/frame';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import type { Archive } from '../archive/archive';
import { memoryArchive } from '../archive/memory-archive';
import { csvChunks } from '../export/csv';
import { Recording } from '../recording/recording';
import { reportOn } from '../report';
import { Column } from './column';
import { numberOf } from './text/numbers';

vi.setConfig({ testTimeout: 60_000 });

const MIB = 2 ** 20;
const ROWS = glimpses(30, { gpus: 2 });

const prefixed = (text: string, prefix: (line: number) => string): string =>
  text
    .split('\n')
    .map((line, at) => line && prefix(at) + line)
    .join('\n');

describe.each([
  ['CSV', queryCsv],
  ['dmon', dmon],
  ['tables', tables],
])('%s among other output', (_, write) => {
  it.each(['0: ', 'node-7: ', '2026-03-19T14:36:10.152000000Z ', '[2026-03-19 14:36:10] '])(
    'reads the same after %j',
    async (prefix) => {
      const plain = await reportOnText(write(ROWS));
      const passedOn = await reportOnText(prefixed(write(ROWS), () => prefix));
      expect(passedOn.metrics).toEqual(plain.metrics);
    },
  );

  it('keeps apart the GPUs of two machines whose lines are mixed', async () => {
    const [first = [], second = []] = [20, 80].map((busy, node) =>
      prefixed(write(glimpses(30, { gpus: 2 }, () => ({ busy }))), () => `${node}: `).split('\n'),
    );
    const report = await reportOnText(first.flatMap((line, at) => [second[at], line]).join('\n'));
    const busy = report.machine.gpus.map(({ id }) => report.metrics[`gpu.${id}.busy`]?.mean);
    expect([busy, report.durationSeconds]).toEqual([[20, 20, 80, 80], 29]);
  });

  it('never quotes that output', async () => {
    const report = await reportOnText(`${write(ROWS)}+ python train.py --hf s3cret\n`);
    expect(JSON.stringify(report)).not.toContain('s3cret');
  });
});

describe('what stands around a row', () => {
  it('times it, where it has no time of its own', async () => {
    const text = prefixed('7 %\n8 %\n9 %\n', (line) => `Mar 19 14:36:0${line * 2} `);
    expect(await reportOnText(text)).toMatchObject({
      durationSeconds: 4,
      metrics: { 'gpu.busy': { mean: 8 } },
    });
  });

  it('does not part a table from its date', async () => {
    const text = tables(ROWS).replace(/^Thu .*\n/gm, ' 45%|####5  | 45/100 [00:10]$&loss: 0.3\n');
    expect(await reportOnText(text)).toMatchObject({
      durationSeconds: 29,
      source: { log: { rows: 60 } },
    });
  });

  it('tells two GPUs of one index by their UUIDs, and keeps one that has lost it', async () => {
    const text =
      'index, uuid, utilization.gpu\n0, GPU-a, 10\n0, GPU-b, 80\n0, GPU-a, 20\n0, GPU-b, 90\n0, [N/A], 70\n';
    const { machine, metrics } = await reportOnText(text);
    expect(machine.gpus.map(({ id }) => metrics[`gpu.${id}.busy`]?.mean)).toEqual([15, 80]);
  });
});

describe('dmon', () => {
  it('is offered its usual columns where the heading is gone', async () => {
    const text = [32, 64, 48].map((busy) => `0 132 55 - ${busy} 20 0 0 1215 1410\n`).join('');
    await expect(importText(text)).rejects.toThrow(
      'index,power.draw,temperature.gpu,skip,utilization.gpu,',
    );
  });

  it.each([
    [true, 29],
    [false, null],
  ])('is read with repeated headings, with times: %s', async (timed, durationSeconds) => {
    const report = await reportOnText(dmon(ROWS, timed));
    expect(report).toMatchObject({
      durationSeconds,
      source: { log: { format: 'nvidia-smi dmon', rows: 60, passedOver: 0 } },
      metrics: {
        'gpu.busy': { mean: 94.5 },
        'gpu.1.temperature': { mean: 66 },
        'gpu.1.clock': { mean: 1.905e9 },
      },
    });
  });

  it('is read as CSV, and with the columns that -s adds', async () => {
    const text = '#gpu, sm, fb, tviol, rxpci\n#Idx, %, MB, bool, MB/s\n0, -, 100, 1, 25\n';
    const { metrics } = await reportOnText(text);
    expect(
      ['busy', 'memUsed', 'throttleThermal', 'pcieReceive'].map(
        (field) => metrics[`gpu.0.${field}`]?.mean,
      ),
    ).toEqual([null, 100 * MIB, 100, 25e6]);
  });
});

describe('tables', () => {
  it('are read from among a job’s own output, up to a cut', async () => {
    const text = tables(ROWS).replaceAll('\nThu', '\nepoch 3: loss 0.25\nThu');
    const report = await reportOnText(text.slice(0, text.lastIndexOf('%      Default') - 1));
    expect(report).toMatchObject({
      durationSeconds: 29,
      source: { log: { rows: 59, passedOver: 1 } },
      machine: { gpus: [{ id: '0', name: 'NVIDIA RTX A5000', driver: '570.86.10' }, { id: '1' }] },
      metrics: {
        'gpu.0.busy': { mean: 94.5 },
        'gpu.1.memUsed': { max: 11_647 * MIB },
        'gpu.1.powerLimit': { max: 350 },
      },
    });
  });

  it('are read in the narrow layout of older drivers, with figures missing', async () => {
    const { metrics, machine } = await reportOnText(`Mon Feb  4 09:00:01 2019
+-----------------------------------------------------------------------------+
| NVIDIA-SMI 410.48                 Driver Version: 410.48                    |
|-------------------------------+----------------------+----------------------+
| GPU  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncorr. ECC |
| Fan  Temp  Perf  Pwr:Usage/Cap|         Memory-Usage | GPU-Util  Compute M. |
|===============================+======================+======================|
|   0  Tesla V100-SXM2...  On   | 00000000:00:1E.0 Off |                    0 |
| N/A   71C    P0   288W / 300W |  15000MiB / 16130MiB |    100%      Default |
+-------------------------------+----------------------+----------------------+
|   1  GeForce GT 710      Off  | 00000000:02:00.0 N/A |                  N/A |
|ERR!   35C    P8    N/A /  N/A |      0MiB /   980MiB |     N/A      Default |
+-------------------------------+----------------------+----------------------+
`);
    expect(machine.gpus.map(({ name }) => name)).toEqual(['Tesla V100-SXM2...', 'GeForce GT 710']);
    expect(
      ['0.busy', '0.power', '1.busy', '1.memUsed'].map((id) => metrics[`gpu.${id}`]?.mean),
    ).toEqual([100, 288, null, 0]);
  });
});

describe('our own CSV', () => {
  const csvOf = (archive: Archive): string =>
    Buffer.concat([...csvChunks(archive, ALL_TIME)]).toString();
  const job = { ...JOB, name: '=a "b",\nc' };
  const recording = extend(
    new Recording(),
    20,
    { 'cpu.busy': 12.5, 'job.cpu': 1.234, 'job.time.diskRead': 70, 'job.time.running': 30 },
    job,
  );
  recording.append({ time: 60_250, elapsedMs: 250, values: { 'cpu.busy': 0 }, job: null });
  recording.addEvents([
    { kind: 'mark', time: 5000, text: 'a; "b"' },
    { kind: 'end', time: 20_500, job, exitCode: 3, signal: null },
  ]);
  const machine = { ...UNKNOWN_MACHINE, hostname: 'node7' };
  const original = memoryArchive({ history: recording.toHistory(), machine, health: {} });

  it('gives the report of the recording that it came from', async () => {
    const report = reportOn(await importText(csvOf(original), {}, 7), ALL_TIME);
    expect(report.verdict.cause).toBe('disk-read');
    expect({ ...report, source: null }).toEqual({ ...reportOn(original, ALL_TIME), source: null });
  });

  it.each([
    ['with times', queryCsv(ROWS.filter((_, at) => at < 20 || at > 39))],
    ['without', dmon(ROWS, false)],
  ])('gives the report of a log %s', async (_, text) => {
    const log = await importText(text);
    const [again, expected] = [await reportOnText(csvOf(log)), reportOn(log, ALL_TIME)];
    expect(again).toEqual(expected);
  });

  it('survives the loss of its details, and decimal commas', async () => {
    const report = await reportOnText(
      'time;seconds;job;pid;job.cpu;gpu.3.busy;mine\n2026-03-19T14:00:01.000Z;1;train;7;1,5;;x\n2026-03-19T14:00:02.000Z;1;train;7;2,5;40;y\n',
    );
    expect(report).toMatchObject({
      startedAt: '2026-03-19T14:00:00.000Z',
      job: { pid: 7, name: 'train' },
      machine: { gpus: [{ id: '3' }] },
      metrics: { 'job.cpu': { mean: 2 }, 'gpu.3.busy': { mean: 40 } },
    });
  });

  it('is not misled by a row of units, a row of totals or capitals', async () => {
    const text =
      'TIME,ELAPSED,GPU.0.MEMUSED\n,(s),\n2026-03-19T14:00:01Z,1,4\n2026-03-19T14:00:02Z,2,6\nTotal,3,10\n';
    expect(await reportOnText(text)).toMatchObject({
      durationSeconds: 2,
      metrics: { 'gpu.0.memUsed': { mean: 5 } },
    });
  });

  it('refuses rows out of order', async () => {
    await expect(importText('elapsed,seconds,cpu.busy\n2,1,5\n1,1,5\n')).rejects.toThrow('line 3');
  });
});

it('keeps a column’s figures exactly, however it packs them', () => {
  const figure = fc.oneof(
    fc.integer({ min: -5, max: 70_000 }).map((whole) => whole / 100),
    fc.nat(80_000).map((whole) => whole * MIB),
    fc.double({ noDefaultInfinity: true }).map((value) => value + 0),
    fc.constant(NaN),
  );
  fc.assert(
    fc.property(fc.array(figure, { minLength: 1, maxLength: 4 }), (figures) => {
      const values = Array.from(
        { length: 2100 },
        (_, at) => figures[at % figures.length] as number,
      );
      const column = Column.from(values.length, (at) => values[at] as number);
      expect(values.findIndex((value, at) => !Object.is(value, column.get(at)))).toBe(-1);
      expect(column.get(5000)).toBeNaN();
    }),
    { seed: 4, numRuns: 300 },
  );
});

it('reads numbers as each country writes them', () => {
  const locale = fc.constantFrom('en-US', 'de-DE', 'fr-FR', 'de-CH', 'en-IN');
  fc.assert(
    fc.property(fc.nat(1e9), fc.constantFrom(0, 2), locale, (whole, decimals, place) => {
      const value = whole / 10 ** decimals;
      const text = value.toLocaleString(place, { minimumFractionDigits: decimals });
      expect(numberOf(text, true)).toBe(value);
    }),
    { seed: 5, numRuns: 500 },
  );
});
