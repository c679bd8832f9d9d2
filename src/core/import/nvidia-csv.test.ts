import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import {
  glimpses,
  importText,
  QUERY_FIELDS,
  queryCsv,
  reportOnText,
  type QueryField,
} from '../../../test/support/gpu-logs';
import { ALL_TIME } from '../../shared/frame';
import { reportSchema } from '../../shared/report';
import { reportOn } from '../report';
import { ImportError } from './imported';

vi.setConfig({ testTimeout: 60_000 });

const MIB = 2 ** 20;
const lines = (...all: string[]): string => `${all.join('\n')}\n`;
const refusalOf = (text: string, columns?: string): Promise<ImportError> =>
  importText(text, { columns }).then(
    () => expect.unreachable('it was read'),
    (error: ImportError) => error,
  );

describe('columns', () => {
  it('gives the same figures whatever the columns, their order, their units and the pieces', async () => {
    const fields = fc.shuffledSubarray(QUERY_FIELDS).chain((some) => {
      const all = [...new Set<QueryField>([...some, 'index', 'utilization.gpu [%]'])];
      return fc.shuffledSubarray(all, { minLength: all.length });
    });
    const busy = fc.array(fc.integer({ min: 2, max: 100 }), { minLength: 12, maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(
        fields,
        busy,
        fc.boolean(),
        fc.constantFrom('\n', '\r\n', '\r'),
        fc.integer({ min: 1, max: 300 }),
        async (chosen, percents, units, lineEnd, piece) => {
          const rows = glimpses(6, { gpus: 2 }, (round, gpu) => ({
            busy: percents[round * 2 + gpu],
          }));
          const text = queryCsv(rows, { fields: chosen, units }).replaceAll('\n', lineEnd);
          const report = reportOn(await importText(text, {}, piece), ALL_TIME);
          expect(report.source?.log).toMatchObject({ rows: 12, passedOver: 0 });
          expect(report.metrics['gpu.busy']?.mean).toBeCloseTo(
            percents.reduce((a, b) => a + b) / 12,
          );
          expect(report.durationSeconds).toBe(chosen.includes('timestamp') ? 5 : null);
        },
      ),
      { seed: 1, numRuns: 150 },
    );
  });

  it('converts to base units, and never reads a missing figure as zero', async () => {
    const { metrics, machine } = await reportOnText(
      lines(
        'name, driver_version, utilization.gpu [%], memory.used [MiB], power.draw [W], power.max_limit [W], power.limit [W], clocks.sm [MHz], clocks_throttle_reasons.active',
        'NVIDIA GB10, 580.95.05, 40 %, [N/A], 30.50 W, 400.00 W, 300.00 W, 1500 MHz, 0x0000000000000020',
        'NVIDIA GB10, 580.95.05, [Unknown Error], [N/A], [Not Supported], 400.00 W, 300.00 W, 1500 MHz, 0x0000000000000000',
      ),
    );
    expect(machine.gpus).toEqual([{ id: '0', name: 'NVIDIA GB10', driver: '580.95.05' }]);
    const fields = ['busy', 'memUsed', 'power', 'powerLimit', 'clock', 'throttleThermal'];
    expect(fields.map((field) => metrics[`gpu.0.${field}`]?.mean ?? null)).toEqual([
      40,
      null,
      30.5,
      300,
      1.5e9,
      50,
    ]);
  });

  it.each([
    ['GPU Util (%),Mem Util (%),VRAM Used (GB),CPU usage', '80,10,1.5,33'],
    ['gpuUtilization,memoryUsedMiB', '80,1536'],
    ['gpu_usage,gpu_memory_usage,gpu_memory_used', '80 %,10 %,1536 MiB'],
    [',gpu,gpu_load,vram_bytes', '7,cuda:0,80,1610612736'],
  ])('knows the renamed columns %s', async (heading, row) => {
    const { metrics } = await reportOnText(lines(heading, row));
    expect([metrics['gpu.0.busy']?.mean, metrics['gpu.0.memUsed']?.mean]).toEqual([80, 1536 * MIB]);
  });

  it('follows a logger that was started again with another query', async () => {
    const { metrics } = await reportOnText(
      lines(
        'utilization.gpu, temperature.gpu',
        '10, 60',
        'temperature.gpu, utilization.gpu',
        '70, 20',
      ),
    );
    expect([metrics['gpu.0.busy']?.mean, metrics['gpu.0.temperature']?.mean]).toEqual([15, 65]);
  });

  it.each([7, 2 ** 16])(
    'passes over lists of processes between calls, in pieces of %i',
    async (piece) => {
      const call = lines(
        'utilization.gpu, memory.used',
        '50, 900',
        'pid, used_gpu_memory',
        '41, 800',
      );
      const { source, metrics } = reportOn(
        await importText(call.repeat(9000), {}, piece),
        ALL_TIME,
      );
      expect(source?.log).toMatchObject({ rows: 9000, passedOver: 9000 });
      expect(metrics['gpu.0.busy']?.min).toBe(50);
    },
  );

  it('asks where the second of two percentages looks like the GPU’s', async () => {
    expect((await refusalOf('20 %, 95 %\n22 %, 97 %\n')).question?.guess).toEqual([
      'skip',
      'utilization.gpu',
    ]);
  });

  it('keeps the rows of one call together in a log that begins in the middle of one', async () => {
    const rows = glimpses(9, { gpus: 4 }, (round) => ({ busy: 10 * round })).slice(2);
    const { recording } = (await importText(queryCsv(rows))).read(ALL_TIME);
    const last = recording.span?.to ?? 0;
    expect([0, 3].map((gpu) => recording.valueAt(`gpu.${gpu}.busy`, last))).toEqual([80, 80]);
  });

  it('tells used memory from free and from the total without a heading, and says so', async () => {
    const rows = glimpses(20, {}, (round) =>
      round < 5 ? { busy: 0, usedMiB: 2 } : { usedMiB: 20_000 },
    );
    for (const other of ['memory.free [MiB]', 'memory.total [MiB]'] as const) {
      const fields: QueryField[] = [
        'timestamp',
        'utilization.gpu [%]',
        'utilization.memory [%]',
        other,
        'memory.used [MiB]',
      ];
      const { metrics, source } = await reportOnText(queryCsv(rows, { fields, header: false }));
      expect(metrics['gpu.0.memUsed']).toMatchObject({ min: 2 * MIB, max: 20_000 * MIB });
      expect(metrics['gpu.0.memTotal']?.mean).toBe(24_576 * MIB);
      expect(source?.notes.join()).toContain('--columns time,utilization.gpu,skip,memory.');
    }
  });

  it('asks about bare numbers, with a guess that works as it stands', async () => {
    const fields: QueryField[] = [
      'timestamp',
      'index',
      'utilization.gpu [%]',
      'memory.used [MiB]',
      'power.draw [W]',
    ];
    const text = queryCsv(glimpses(10, { gpus: 2 }), { fields, units: false, header: false });
    const { message, question } = await refusalOf(text);
    const guess = 'time,index,utilization.gpu,memory.used,power.draw';
    expect(message).toContain('Line 1 is "2026/03/19 14:36:10.152, 0, 90, 11135, 300.25"');
    expect(message).toContain(`--columns ${guess}`);
    expect(question?.guess.join()).toBe(guess);
    expect(question?.choices.map(({ name }) => name)).toEqual(
      expect.arrayContaining(question?.guess ?? []),
    );
    for (const columns of [guess, 'timestamp,gpu,util,mem-used,power']) {
      const { metrics } = await reportOnText(text, { columns });
      expect([metrics['gpu.busy']?.mean, metrics['gpu.1.memUsed']?.mean]).toEqual([
        94.5,
        11_647 * MIB,
      ]);
    }
  });

  it.each([
    ['util', 'has 2 columns, and 1 was named'],
    ['util,utilization.gpus', 'cannot have a column "utilization.gpus"'],
    ['util,util', 'cannot have two columns'],
    ['skip,skip', 'at least one column of figures'],
    ['temp,util', '"11135" in column 2, which is no utilization.gpu'],
  ])('refuses --columns %s', async (columns, cause) => {
    expect((await refusalOf('90, 11135\n91, 11135\n', columns)).message).toContain(cause);
  });

  it('does not pick one of two columns that look alike', async () => {
    expect((await refusalOf('gpu0_util,gpu1_util\n1,2\n')).message).toContain('several columns');
  });
});

describe('rows that name no GPU', () => {
  const rows = glimpses(12, { gpus: 3 }, (_, gpu) => ({ busy: 10 * (gpu + 1) }));
  const only = (...fields: QueryField[]) =>
    queryCsv(rows, { fields: ['utilization.gpu [%]', ...fields] });

  it.each([
    ['their times', only('timestamp')],
    ['their temperatures', only('temperature.gpu')],
    ['the headings between calls', lines('utilization.gpu [%]', '10 %', '20 %', '30 %').repeat(5)],
    [
      'their buses',
      lines(
        'pci.bus_id, utilization.gpu',
        '0000:01:00.0, 10',
        '0000:02:00.0, 20',
        '0000:03:00.0, 30',
      ),
    ],
  ])('are told apart by %s', async (_, text) => {
    const { metrics } = await reportOnText(text);
    expect([0, 1, 2].map((gpu) => metrics[`gpu.${gpu}.busy`]?.mean)).toEqual([10, 20, 30]);
  });

  it('are dealt out as the user says', async () => {
    const { machine } = await reportOnText(only('timestamp'), { columns: 'gpus=1' });
    expect(machine.gpus).toHaveLength(1);
  });

  it('are one GPU’s where the logger merely paused', async () => {
    const paused = glimpses(12, {}, (round) => ({
      time: Date.UTC(2026, 2, 19, 9, 0, round + (round > 6 ? 600 : 0), 7),
    }));
    const fields: QueryField[] = ['timestamp', 'utilization.gpu [%]'];
    expect((await reportOnText(queryCsv(paused, { fields }))).machine.gpus).toHaveLength(1);
  });
});

describe('damage', () => {
  const whole = queryCsv(glimpses(10), {
    fields: ['timestamp', 'utilization.gpu [%]', 'memory.used [MiB]'],
  });

  it('never takes the stump of a cut row for a figure', async () => {
    for (let cut = 2; cut < 40; cut++) {
      const { source, metrics } = await reportOnText(whole.slice(0, -cut));
      expect(source?.log).toMatchObject({ rows: 9, passedOver: 1 });
      expect(metrics['gpu.0.memUsed']?.min).toBe(11_135 * MIB);
    }
    expect((await reportOnText(whole.trimEnd())).source?.log?.rows).toBe(10);
  });

  it('passes over the driver’s complaints, and shows the first', async () => {
    const complaint =
      'Unable to determine the device handle for GPU 0000:01:00.0: "Unknown Error\n';
    const { source } = await reportOnText(whole.replace(/\n(?=.*:1[35]\.)/g, `\n${complaint}`));
    expect(source?.log).toMatchObject({ rows: 10, passedOver: 2 });
    expect(source?.notes.join()).toContain('line 5.');
  });

  it('either reads or explains whatever is done to a log', async () => {
    const edit = fc.tuple(
      fc.nat(),
      fc.nat(30),
      fc.oneof(fc.string(), fc.constantFrom('\n', '"', ',', '9e99', '-')),
    );
    await fc.assert(
      fc.asyncProperty(fc.array(edit, { maxLength: 6 }), async (edits) => {
        const text = edits.reduce(
          (before, [at, length, put]) =>
            before.slice(0, at % whole.length) + put + before.slice((at % whole.length) + length),
          whole,
        );
        const outcome = await reportOnText(text).catch((error: unknown) => error);
        if (outcome instanceof Error) expect(outcome).toBeInstanceOf(ImportError);
        else expect(reportSchema.safeParse(outcome).error).toBeUndefined();
      }),
      { seed: 2, numRuns: 250 },
    );
  });

  it.each([
    ['a list of processes', 'pid, used_gpu_memory [MiB]\n4120, 11126 MiB\n', 'lists processes'],
    ['a heading alone', 'timestamp, utilization.gpu [%]\n', 'no rows'],
    ['prose', 'Dear all,\nthe GPU load was high.\n', 'is not a Stallwatch recording'],
    ['a training log', 'epoch 1 loss 0.5\nepoch 2 loss 0.4\n', 'is not a Stallwatch recording'],
    ['JSON', '[{"ts": 1}]', 'is not a Stallwatch recording'],
    ['an endless line', `utilization.gpu\n5\n${'5'.repeat(5e6)}`, 'a line of more than'],
    [
      'thousands of GPUs',
      queryCsv(glimpses(1, { gpus: 3000 }), { fields: ['index', 'utilization.gpu [%]'] }),
      'more than 128 GPUs',
    ],
  ])('refuses %s', async (_, text, cause) => {
    expect((await refusalOf(text)).message).toContain(cause);
  });
});

describe('a file that a spreadsheet saved', () => {
  const fields: QueryField[] = [
    'timestamp',
    'index',
    'utilization.gpu [%]',
    'memory.used [MiB]',
    'power.draw [W]',
  ];
  const plain = queryCsv(glimpses(30, { gpus: 2 }), { fields, units: false }).replaceAll(', ', ',');
  const [heading = '', ...rows] = plain.trimEnd().split('\n');
  const withCell = (column: number, spell: (cell: string) => string, delimiter = ';'): string =>
    lines(
      heading.replaceAll(',', delimiter),
      ...rows.map((row) =>
        row
          .split(',')
          .map((cell, at) => (at === column ? spell(cell) : cell))
          .join(delimiter),
      ),
    );

  it.each([
    ['decimal commas', withCell(4, (watts) => watts.replace('.', ','))],
    ['tabs', plain.replaceAll(',', '\t')],
    ['quotes', plain.replace(/[^,\n]+/g, '"$&"')],
    [
      'a title, padding and a total',
      lines(
        'GPU load,,,,,',
        ',,,,,',
        ...[heading, ...rows, 'Mean,,94.5,,'].map((row) => `${row},`),
      ),
    ],
    ['fractions', withCell(2, (busy) => String(+busy / 100))],
    ['percents with decimals', withCell(2, (busy) => `${busy},00%`)],
    ['grouping by commas', withCell(3, (size) => `"${size.replace(/\d{3}$/, ',$&')}"`, ',')],
    ['grouping by points', withCell(3, (size) => size.replace(/\d{3}$/, '.$&'))],
    ['exponents', withCell(3, (size) => (+size).toExponential(4).toUpperCase())],
    [
      'rows sorted by GPU',
      lines(heading, ...rows.toSorted((a, b) => +a.split(',')[1]! - +b.split(',')[1]!)),
    ],
    ['the newest row first', lines(heading, ...rows.toReversed())],
    ['every row twice', lines(heading, ...rows, ...rows)],
  ])('reads the same with %s', async (_, text) => {
    const [report, expected] = await Promise.all([reportOnText(text), reportOnText(plain)]);
    expect(report.source?.log?.rows).toBe(60);
    expect(report.durationSeconds).toBeCloseTo(29, 1);
    expect(report.metrics).toEqual(expected.metrics);
  });
});
