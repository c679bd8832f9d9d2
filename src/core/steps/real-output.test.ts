import { existsSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { play, spaced, type Chunk } from '../../../test/support/progress';

/** Our own small jobs, recorded from a pseudo-terminal. A training step sleeps for 40 ms. */
function recorded(name: string): Chunk[] {
  const text = readFileSync(new URL(`fixtures/${name}.jsonl`, import.meta.url), 'utf8');
  return text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line) as Chunk);
}

describe.each([
  { name: 'tqdm-nested', steps: 3 * 20, evaluates: true },
  { name: 'tqdm-relabelled', steps: 2 * 12, evaluates: true },
  { name: 'tqdm-ranks', steps: 2 * 30, evaluates: false },
  { name: 'lightning-tqdm', steps: 3 * 12, evaluates: true },
  { name: 'lightning-rich', steps: 3 * 12, evaluates: true },
  { name: 'keras-3', steps: 3 * 12, evaluates: true },
  { name: 'keras-3-verbose-2', steps: 3 * 12, evaluates: false },
  { name: 'hugging-face', steps: 30, evaluates: true },
  { name: 'hugging-face-resumed', steps: 50 - 30, evaluates: true },
])('$name', ({ name, steps, evaluates }) => {
  const chunks = recorded(name);

  it('gives the steps that the job did, and their time without evaluation', () => {
    const played = play(chunks);
    expect(played.count).toBe(steps);
    expect(played.steps?.seconds?.mean).toBeGreaterThan(0.038);
    expect(played.steps?.seconds?.mean).toBeLessThan(0.06);
    expect(played.frames.some((values) => values['job.evaluating'])).toBe(evaluates);
  });

  it('gives the same count however the output is cut', () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 60 }), { minLength: 1 });
    const property = fc.property(sizes, (lengths) => {
      const pieces: Chunk[] = [];
      for (const [atMs, text] of chunks) {
        for (let from = 0; from < text.length;) {
          const to = from + (lengths[pieces.length % lengths.length] as number);
          pieces.push([atMs, text.slice(from, to)]);
          from = to;
        }
      }
      expect(play(pieces).count).toBe(steps);
    });
    fc.assert(property, { seed: 1, numRuns: 15, examples: [[[1]]] });
  });
});

const LOGS = new URL('../../../../shared/traces/console/', import.meta.url);

describe.skipIf(!existsSync(LOGS))('logs of real training runs', { timeout: 60_000 }, () => {
  function read(name: string): string {
    const bytes = readFileSync(new URL(name, LOGS));
    return (name.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString();
  }
  const replay = (text: string) => play(spaced(100, text.split(/(?=\r)|(?<=\n)/)));

  it('counts the Train bars of a tqdm log, and not its epochs, Evaluate or Test', () => {
    const text = read('tqdm-a40.log.gz');
    const counts = [...text.matchAll(/\rTrain: (?:[^\r]*\| )?(\d+)/g)].map(([, count]) =>
      Number(count),
    );
    expect(counts).toHaveLength(28_137);
    const lastOfEachBar = counts.filter((count, index) => (counts[index + 1] ?? 0) < count);
    expect(replay(text).count).toBe(lastOfEachBar.reduce((sum, count) => sum + count));
  });

  it('counts Ultralytics up to its interruption in epoch 22, and not its download', () => {
    const text = read('ultralytics.log.gz');
    const reached = Number([...text.matchAll(/ 22\/50 .* (\d+)\/75/g)].at(-1)?.[1]);
    expect(replay(text).count).toBe(21 * 75 + reached);
    expect(replay(text.slice(0, text.indexOf(' 1/75'))).count).toBeUndefined();
  });

  it('counts 300 epochs of timm, and times them by the log’s own clock', () => {
    let atMs = 0;
    const lines = read('timm-style.log.gz').split(/(?<=\n)/);
    const timeOf = (line = ''): number => Date.parse(`${line.slice(0, 19).replace(' ', 'T')}Z`);
    const chunks = lines.map((line): Chunk => {
      if (line.includes('Train:')) atMs = timeOf(line) - timeOf(lines[0]);
      return [atMs, line];
    });
    const { steps } = play(chunks);
    expect(steps?.count).toBe(300 * 1251);
    expect(steps?.seconds?.mean).toBeCloseTo(atMs / 1000 / (300 * 1251), 3);
  });

  it('takes no steps from the single bar that Rich leaves in a file', () => {
    expect(replay(read('lightning-rich-excerpt.log')).steps).toBeNull();
  });
});
