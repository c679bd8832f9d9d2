import fc from 'fast-check';
import Papa from 'papaparse';
import { describe, expect, it } from 'vitest';
import { archiveOf } from '../../../test/support/export-archive';
import { extend, JOB } from '../../../test/support/frames';
import { ALL_TIME } from '../../shared/frame';
import type { Archive } from '../archive/archive';
import { Recording } from '../recording/recording';
import { csvChunks } from './csv';
import type { Details } from './csv-layout';
import { FigureWriter } from './figure-writer';

const decoder = new TextDecoder();

function rowsOf(archive: Archive, range = ALL_TIME) {
  const text = Array.from(csvChunks(archive, range), (chunk) => decoder.decode(chunk)).join('');
  const { data, errors } = Papa.parse<Record<string, string>>(text, {
    header: true,
    skipEmptyLines: true,
  });
  expect(errors).toEqual([]);
  return data;
}

const detailsOf = (row?: Record<string, string>) => JSON.parse(row?.details ?? '') as Details;

describe('the CSV export', { timeout: 60_000 }, () => {
  it('tells unknown from zero, and a gap from a long sample', () => {
    const recording = extend(new Recording(), 1, { 'cpu.busy': 0 }, null);
    recording.append({ time: 9250, elapsedMs: 250, values: { 'job.cpu': 1.5 }, job: JOB });
    expect(rowsOf(archiveOf(recording)).map((row) => Object.values(row).slice(0, -1))).toEqual([
      ['1970-01-01T00:00:01.000Z', '1', '1', 'no job', '', '0', ''],
      ['1970-01-01T00:00:09.250Z', '9.25', '0.25', 'python train.py', '42', '', '1.5'],
    ]);
  });

  it.each([
    ['elapsed', { time: '', elapsed: '1', seconds: '1' }],
    ['order', { time: '', elapsed: '', seconds: '' }],
  ] as const)('makes up no times for a log that knows only the %s', (times, cells) => {
    const archive = archiveOf(extend(new Recording(), 1, { 'gpu.busy': 5 }), {
      contents: { times },
    });
    expect(rowsOf(archive)).toMatchObject([cells]);
  });

  it.each(['=1+1', '+1', '-1', '@SUM(A1)', '\t=1', '=1\n"2",3'])(
    'keeps %j from being a formula',
    (name) => {
      const [row] = rowsOf(archiveOf(extend(new Recording(), 1, {}, { ...JOB, name })));
      expect(row?.job).toBe(`'${name}`);
      expect(detailsOf(row).job?.name).toBe(name);
    },
  );

  it('puts each event on its sample, across pieces, and carries a rival into a later range', () => {
    const recording = extend(new Recording(), 3000, { 'cpu.busy': 1 });
    const rival = {
      kind: 'rival',
      time: 500,
      resource: 'cpu',
      rival: { pid: 9, name: 'a' },
    } as const;
    const marks = [1_024_000, 1_024_001, 3_000_400].map(
      (time) => ({ kind: 'mark', time, text: 'a' }) as const,
    );
    recording.addEvents([rival, ...marks]);
    const placed = (range = ALL_TIME) =>
      rowsOf(archiveOf(recording), range).flatMap((row) =>
        (detailsOf(row).events ?? []).map(({ time }) => [time, Number(row.elapsed)]),
      );
    expect(placed()).toEqual([
      [500, 1],
      [1_024_000, 1024],
      [1_024_001, 1025],
      [3_000_400, 3000],
    ]);
    expect(placed({ from: 10_000, to: 20_000 })).toEqual([[500, 1]]);
  });

  it('writes each figure as JavaScript would', () => {
    const decimal = fc
      .tuple(fc.maxSafeNat(), fc.nat(16), fc.nat(9))
      .map(([digits, kept, places]) => (digits % 10 ** kept) / 10 ** places);
    const check = (values: number[]): void => {
      const writer = new FigureWriter();
      writer.figures(Float64Array.from(values), values.length + 1);
      const cells = values.map((value) => (Number.isFinite(value) ? String(value) : ''));
      expect(decoder.decode(writer.take())).toBe(['', ...cells, ''].join(','));
    };
    fc.assert(fc.property(fc.array(fc.oneof(decimal, fc.double()), { maxLength: 100 }), check), {
      seed: 1,
      numRuns: 3000,
    });
  });
});
