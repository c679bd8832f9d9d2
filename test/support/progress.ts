import { Recording } from '../../src/core/recording/recording';
import { StepReader } from '../../src/core/steps/step-reader';
import { summariseSteps } from '../../src/core/steps/summary';

/** Text, after its time of arrival in milliseconds. */
export type Chunk = [atMs: number, text: string];

/** Plays output into a recording of one-second frames, as a run does. */
export function play(chunks: Chunk[], options: { pattern?: RegExp; maxRows?: number } = {}) {
  const reader = new StepReader(options);
  const recording = new Recording(undefined, options.maxRows);
  const frames: ReturnType<StepReader['take']>[] = [];
  function endFrame(): void {
    const frame = { time: (frames.length + 1) * 1000, elapsedMs: 1000, values: {}, job: null };
    const values = reader.take(frame);
    frames.push(values);
    recording.append({ ...frame, values });
  }
  for (const [atMs, text] of chunks) {
    while (atMs > (frames.length + 1) * 1000) endFrame();
    reader.feed('stderr', text, atMs);
  }
  reader.end(chunks.at(-1)?.[0] ?? 0);
  endFrame();
  const steps = summariseSteps(recording, recording.toHistory().rows);
  return { frames, recording, steps, count: steps?.count };
}

export const spaced = (everyMs: number, texts: string[]): Chunk[] =>
  texts.map((text, index) => [index * everyMs, text]);

export const upTo = (last: number, first = 0, stride = 1): number[] =>
  Array.from(
    { length: Math.floor((last - first) / stride) + 1 },
    (_, index) => first + index * stride,
  );

/** One drawing by tqdm. Its rate is wrong on purpose. */
export function drawn(label: string, count: number, total: number, unit = 'it'): string {
  const percent = ((100 * count) / total).toFixed(0).padStart(3);
  const times = count === 0 ? `00:00<?, ?${unit}/s` : `00:00<00:09, 77.70${unit}/s`;
  return `\r${label && `${label}: `}${percent}%|██   | ${count}/${total} [${times}]`;
}

/** A whole bar, drawn at every step. */
export const bar = (label: string, total: number, unit?: string): string[] =>
  upTo(total).map((count) => drawn(label, count, total, unit));
