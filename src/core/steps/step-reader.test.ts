import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bar, drawn, play, spaced, upTo, type Chunk } from '../../../test/support/progress';
import { LineSplitter, MAX_LINE_LENGTH, OUTPUT_LOST } from './lines';
import { parseStepPattern, StepReader } from './step-reader';
import { summariseSteps } from './summary';

const countOf = (texts: string[], pattern?: string) =>
  play(spaced(100, texts), { pattern: pattern ? parseStepPattern(pattern) : undefined }).count;
const times = (count: number, texts: (index: number) => string[]): string[] =>
  upTo(count - 1).flatMap(texts);

describe('frames', () => {
  it('are silent until the first step, and then show zero where there is none', () => {
    const { frames } = play([
      [100, drawn('Train', 0, 9)],
      [1500, drawn('Train', 1, 9)],
      [3100, drawn('Train', 2, 9)],
      [3500, drawn('Train', 3, 9)],
    ]);
    expect(frames.slice(0, 3)).toEqual([
      {},
      { 'job.steps': 1, 'job.evaluating': 0 },
      { 'job.steps': 0, 'job.evaluating': 0 },
    ]);
    expect(frames[3]).toMatchObject({
      'job.steps': 2,
      'job.stepTime': 1000,
      'job.stepTimeSpread': 600,
      'job.stepTimeMax': 1600,
    });
  });

  it('leave out of step times what a bar shows to be a pause, and nothing else', () => {
    const { frames, steps } = play([
      ...spaced(100, bar('Train', 3)),
      [500, drawn('Val', 0, 2)],
      [1400, drawn('Val', 1, 2)],
      [2500, drawn('Val', 2, 2)],
      [2600, drawn('Train', 0, 3)],
      [2700, drawn('Train', 1, 3)],
    ]);
    expect(frames.map((values) => values['job.evaluating'])).toEqual([50, 100, 50]);
    expect(steps?.seconds?.slowest).toBeCloseTo(0.4);
  });

  it('take no time off for a bar that runs beside training', () => {
    const texts = upTo(9).flatMap((count) => [
      drawn('Train', count, 9),
      drawn('Uploading', count, 9),
    ]);
    expect(play(spaced(100, texts)).steps?.seconds?.mean).toBeCloseTo(0.2, 1);
  });

  it('share a redraw’s time among its steps, and a burst’s among its lines', () => {
    const lines = upTo(40, 1).map((step): Chunk => [
      Math.ceil(step / 10) * 500,
      `step ${step} loss 1\n`,
    ]);
    expect(play(lines).steps?.seconds).toMatchObject({ mean: expect.closeTo(0.05), slowest: 0.05 });
  });

  it('keep the two streams’ lines apart', () => {
    const reader = new StepReader();
    reader.feed('stderr', drawn('Train', 0, 9) + drawn('Train', 1, 9).slice(0, 22), 1);
    reader.feed('stdout', 'hello\n', 2);
    reader.feed('stderr', drawn('Train', 1, 9).slice(22), 3);
    expect(reader.take({ time: 500, elapsedMs: 500, values: {}, job: null })['job.steps']).toBe(2);
  });
});

describe('bars', () => {
  const keras2 = (total: number, metrics = ' - loss: 2.9') =>
    upTo(total, 1).map((count) =>
      count < total
        ? `\b\b\b\r${count}/${total} [=>....] - ETA: 3s${metrics}`
        : `\b\b\b\r${count}/${total} [======] - 3s 43ms/step${metrics}\n`,
    );

  it.each<[string, string[], number | undefined]>([
    [
      'preparation',
      ['Map', 'Loading train set', 'Fetching 5 files'].flatMap((label) => bar(label, 5)),
      undefined,
    ],
    ['other units', [...bar('', 5, ' examples'), ...bar('Epoch 1', 5, 'img')], undefined],
    ['epochs alone', [...bar('Epochs', 5), ...bar('', 5, 'epoch')], undefined],
    ['epochs named in the label', upTo(5).map((n) => drawn(`Epoch ${n}/5`, n, 5)), undefined],
    ['a label with validation figures', bar('Epoch 2 val_loss=0.3', 5), 5],
    ['a label that changes', upTo(6).map((n) => drawn(`run ${'abcdefg'[n]}`, n, 6)), 6],
    [
      'validation as long as training',
      times(2, () => [...bar('Train', 5), ...bar('Epoch 1 [val]', 5)]),
      10,
    ],
    [
      'unlabelled validation and test',
      times(3, () => [...bar('', 20), ...bar('', 4), ...bar('', 4)]),
      60,
    ],
    ['a brief unlabelled bar before training', [...bar('', 3), ...bar('Train', 20)], 20],
    ['unlabelled preparation', [...bar('', 50), ...bar('Train', 30)], 30],
    ['two of them, and unlabelled training', [25, 30, 40, 40].flatMap((n) => bar('', n)), 80],
    [
      'unlabelled epochs before labelled ones',
      [...times(2, () => bar('', 20)), ...bar('Train', 30)],
      70,
    ],
    ['epochs labelled Training', times(3, (n) => [drawn('Training', n, 3), ...bar('', 7)]), 21],
    ['an epoch left early', [...bar('Train', 50).slice(0, 6), ...bar('Train', 50)], 55],
    [
      'no total',
      times(2, () => upTo(4).map((n) => `\r${n}it [00:01, ${n ? '1.50s/it' : '?it/s'}]`)),
      8,
    ],
    [
      'lines cropped to the terminal',
      [...bar('Train', 9).map((line) => line.slice(0, 32)), '\n'],
      9,
    ],
    ['a resumed bar', [drawn('', 0, 900), ...bar('', 900).slice(801)], 100],
    [
      'a bar with an initial count',
      ['\r 89%|██| 800/900 [00:00<?, ?it/s]', ...bar('', 900).slice(801)],
      100,
    ],
    [
      'ranks a step apart',
      times(2, () =>
        upTo(9, 1).flatMap((n) => [n, Math.max(1, n - 1)].map((count) => drawn('Train', count, 9))),
      ),
      18,
    ],
    [
      'a spliced line',
      [...bar('Train', 90).slice(0, 5), '\rTrain:   5%|█| 85/90 [00:01<00:09, 1.00it/s]'],
      4,
    ],
    [
      'Keras 2',
      [...keras2(3, ''), ...times(2, (n) => [`Epoch ${n + 1}/2\n`, ...keras2(6)]), ...keras2(6)],
      12,
    ],
    ['Keras with one epoch', [...keras2(9), ...keras2(3)], 9],
    [
      'Keras with no total at first',
      [
        'Epoch 1/2\n',
        ...upTo(5, 1).map((n) => `\r  ${n}/Unknown 1s 9ms/step - loss: 1`),
        '\r6/6 ━━ 1s 9ms/step - loss: 1\n',
        'Epoch 2/2\n',
        ...keras2(6),
      ],
      12,
    ],
    [
      'YOLOv5',
      [...bar('   0/99   3.5G   0.04   640', 8), ...bar('  Class  Images  Instances', 9)],
      8,
    ],
    [
      'a bar and a log of the same steps',
      upTo(9).flatMap((n) => [drawn('', n, 9), n < 9 ? `\nstep ${n} loss 1\n` : '']),
      9,
    ],
    [
      'a log inside a bar of epochs',
      times(3, (n) => [
        drawn('', n, 3),
        ...upTo(30, 10, 10).map((step) => `\nstep ${step} loss 1\n`),
      ]),
      90,
    ],
  ])('%s', (_name, texts, count) => {
    expect(countOf(texts)).toBe(count);
  });

  it('ignores a slow rank that closes its bar after the next epoch has opened', () => {
    const late = drawn('Train', 40, 40).replace('00:00<', '00:04<');
    const [opening = '', ...rest] = bar('Train', 40);
    expect(countOf([opening, ...rest, opening, late, opening, ...rest])).toBe(80);
  });

  it('finds the Trainer’s bar after an evaluation at the start', () => {
    const texts = [
      drawn('', 0, 30),
      ...bar('', 4),
      "\n{'eval_loss': 1}\n",
      ...bar('', 30).slice(1),
    ];
    // The evaluation cannot be told from an epoch's steps until it is over.
    expect(countOf(texts)).toBe(4 + 30);
  });

  it('keeps the count when output is lost, even over the end of an epoch', () => {
    const chunks = spaced(
      100,
      times(3, () => bar('Train', 50)),
    );
    const loss = fc.tuple(
      fc.integer({ min: 3, max: 120 }),
      fc.integer({ min: 1, max: 20 }),
      fc.nat(30),
    );
    const property = fc.property(loss, ([first, length, cut]) => {
      const [atMs, text] = chunks[first] as Chunk;
      const kept = chunks.toSpliced(first, length, [atMs, text.slice(0, cut) + OUTPUT_LOST]);
      expect(play(kept).count).toBe(150);
    });
    fc.assert(property, { seed: 2, numRuns: 60, examples: [[[94, 8, 0]]] });
  });
});

describe('log lines', () => {
  const log = (counts: number[], line: (count: number) => string) =>
    counts.map((n) => `${line(n)}\n`);

  it.each<[string, string[], number | undefined]>([
    ['step N/M', log(upTo(120, 20, 20), (n) => `step ${n}/5000`), 120],
    ['no last newline', ['step 1 loss 2\n', 'step 2 loss 1'], 2],
    ['from zero', log(upTo(30, 0, 10), (n) => `iter ${n}: time 20ms`), 31],
    ['resumed', log(upTo(5030, 5010, 10), (n) => `[INFO] global_step=${n} loss=0.3`), 20],
    [
      'epochs',
      times(2, (e) =>
        log(upTo(200, 100, 100), (n) => `Epoch [${e}/2], Step [${n}/250], Loss: 1.2`),
      ),
      450,
    ],
    [
      'two ranks',
      log(
        upTo(9, 1).flatMap((n) => [n, n]),
        (n) => `step ${n} | loss 2.1`,
      ),
      9,
    ],
    ['validation', log(upTo(9, 1), (n) => `val step ${n} loss 2.1`), undefined],
    ['a build', log(upTo(9, 1), (n) => `Step ${n}/9 : RUN make`), undefined],
    [
      'settings',
      log([1, 2], (n) => `warmup_step=${n} time-step ${n} step ${n}.5 loss: 1`),
      undefined,
    ],
  ])('%s', (_name, texts, count) => {
    expect(countOf(texts)).toBe(count);
  });
});

describe('a pattern', () => {
  const lines = upTo(3000, 1000, 1000).map(
    (n) => `round 7 upd ${String(n).replace('000', ',000')} ok ok\n`,
  );

  it.each([
    [String.raw`upd ([\d,]+)`, 3000],
    [String.raw`(round) \d+ upd (?<step>[\d,]+)`, 3000],
    [String.raw`(round) \d+ upd (?P<step>[\d,]+)`, 3000],
    ['ok', 6],
    ['(ok)', undefined],
  ])('%s counts the same whole or letter by letter, and bars do not', (pattern, count) => {
    const texts = [...bar('Train', 5), '\n', ...lines];
    expect(countOf(texts, pattern)).toBe(count);
    expect(countOf([...texts.join('')], pattern)).toBe(count);
  });

  it('counts dots on a line that never ends', () => {
    expect(
      countOf(
        times(25, () => ['.'.repeat(101)]),
        String.raw`\.`,
      ),
    ).toBe(2525);
  });

  it('is refused with the reason', () => {
    expect(() => parseStepPattern('step (')).toThrow(
      /not a regular expression \(unterminated group\)/,
    );
    expect(() => parseStepPattern(String.raw`(\d*)`)).toThrow(/matches empty text/);
  });
});

describe('any output', () => {
  const noise = fc.array(
    fc.oneof(
      fc.string({ unit: 'binary', maxLength: 8 }),
      fc.constantFrom(
        '\r',
        '\n',
        '\x1b[',
        '\x1b[A',
        '\x1b[3',
        '1m',
        'x'.repeat(700),
        ' '.repeat(30),
        'step 3 loss 1',
        ...bar('', 3),
        ...bar('Val', 2),
      ),
    ),
    { maxLength: 60, size: 'max' },
  );

  it('gives the same bounded lines however it is cut', () => {
    function linesOf(texts: string[]): string[] {
      const lines: string[] = [];
      const splitter = new LineSplitter((line, ended) => {
        if (line.length > MAX_LINE_LENGTH) throw new Error('The line is too long');
        if (ended) lines.push(line);
      });
      for (const text of texts) splitter.feed(text, 0);
      return lines;
    }
    const property = fc.property(noise, (texts) => {
      expect(linesOf(texts.join('').split(''))).toEqual(linesOf([texts.join('')]));
    });
    fc.assert(property, { seed: 3 });
  });

  it('gives figures that are finite and not negative', () => {
    const property = fc.property(noise, (texts) => {
      const figures = play(spaced(70, texts)).frames.flatMap((values) => Object.values(values));
      expect(figures.filter((figure) => !(Number.isFinite(figure) && Number(figure) >= 0))).toEqual(
        [],
      );
    });
    fc.assert(property, { seed: 4, numRuns: 300 });
  });
});

describe('summariseSteps', () => {
  it('gives hand-worked figures for a run and for a range', () => {
    const arrivals = [0, 2900, 3400, 3900, 5900];
    const { recording, steps } = play(arrivals.map((atMs, n) => [atMs, drawn('Train', n, 4)]));
    expect(steps).toEqual({
      count: 4,
      perSecond: 1,
      seconds: { mean: 1, deviation: expect.closeTo(Math.SQRT1_2), slowest: 2 },
    });
    const within = (from: number, to: number) =>
      summariseSteps(recording, recording.rowsIn({ from, to }));
    expect(within(0, 2000)).toBeNull();
    expect(within(3000, 5000)).toMatchObject({ count: 2, perSecond: 1, seconds: { mean: 0.5 } });
    expect(within(4000, 5000)).toEqual({ count: 0, perSecond: 0, seconds: null });
  });

  it('leaves the exit of a brief job out of its rate', () => {
    const { recording } = play(upTo(40).map((n) => [850 + n * 10, drawn('Train', n, 40)]));
    const rows = recording.toHistory().rows;
    expect(summariseSteps(recording, rows)?.perSecond).toBeLessThan(50);
    expect(summariseSteps(recording, rows, true)?.perSecond).toBeCloseTo(100);
  });

  it('is exact on folded rows', () => {
    const gaps = fc.array(fc.integer({ min: 10, max: 4000 }), { minLength: 60, maxLength: 200 });
    const property = fc.property(gaps, (gapsMs) => {
      let atMs = 0;
      const chunks = [0, 0, ...gapsMs].map((gap, n): Chunk => [
        (atMs += gap),
        drawn('Train', n, 999),
      ]);
      const mean = atMs / 1000 / gapsMs.length;
      const variance =
        gapsMs.reduce((sum, gap) => sum + (gap / 1000 - mean) ** 2, 0) / gapsMs.length;
      expect(play(chunks, { maxRows: 16 }).steps).toMatchObject({
        count: gapsMs.length + 1,
        seconds: {
          mean: expect.closeTo(mean, 6),
          deviation: expect.closeTo(Math.sqrt(variance), 6),
          slowest: Math.max(...gapsMs) / 1000,
        },
      });
    });
    fc.assert(property, { seed: 5, numRuns: 15 });
  });
});
