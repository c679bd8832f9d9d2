import type { Frame } from '../../shared/frame';
import type { Values } from '../../shared/metrics';
import { Counter } from './counter';
import { createFormats } from './formats';
import { LineSplitter, OUTPUT_LOST } from './lines';
import type { Hint, Reading } from './reading';
import { StepClock } from './step-clock';
import { PatternMatcher } from './step-pattern';
import { Tracker } from './tracker';

export { parseStepPattern } from './step-pattern';

type Stream = 'stdout' | 'stderr';

/** Reads training steps from a job's output. It keeps only each stream's unfinished line. */
export class StepReader {
  private readonly clock = new StepClock();
  private readonly tracker = new Tracker(this.clock);
  private readonly pattern: RegExp | undefined;
  private readonly streams: Record<Stream, LineSplitter>;
  private patternCounter: Counter | undefined;

  /** With a pattern, only it counts steps; bars still show pauses. */
  constructor({ pattern }: { pattern?: RegExp } = {}) {
    this.pattern = pattern;
    this.streams = { stdout: this.openStream(), stderr: this.openStream() };
  }

  /** `atMs` is when the text arrived, on the frames' clock. */
  feed(stream: Stream, text: string, atMs: number): void {
    this.streams[stream].feed(text, atMs);
  }

  /** For when the output is complete: a last line needs no newline. */
  end(atMs: number): void {
    for (const stream of Object.values(this.streams)) stream.feed('\n', atMs);
  }

  /** The figures for what was fed since the frame before. */
  take(frame: Frame): Values {
    return this.clock.take(frame);
  }

  private openStream(): LineSplitter {
    const formats = createFormats();
    const matcher = this.pattern && new PatternMatcher(this.pattern);
    let answered = false;
    return new LineSplitter((line, ended, atMs) => {
      if (line === OUTPUT_LOST) this.tracker.hint('lost', atMs);
      for (const count of matcher?.read(line, ended) ?? []) this.acceptMatch(count, atMs);
      answered ||= formats.some((format) => this.accept(format(line, ended), atMs));
      if (ended) answered = false;
    });
  }

  private accept(found: Reading | Hint | null, atMs: number): boolean {
    if (found === null) return false;
    if (typeof found === 'string') this.tracker.hint(found, atMs);
    else if (!this.pattern || found.role === 'evaluation' || found.role === 'other') {
      this.tracker.read(found, atMs);
    }
    return true;
  }

  private acceptMatch(count: number | null, atMs: number): void {
    let steps = 1;
    if (count !== null) {
      const reading: Reading = { role: 'training', name: '', logged: true, count, total: null };
      this.patternCounter ??= new Counter(reading, atMs);
      steps = this.patternCounter.read(reading, atMs);
    }
    if (steps > 0) this.clock.addSteps(steps, atMs);
  }
}
