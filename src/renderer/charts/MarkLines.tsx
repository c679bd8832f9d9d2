import type { TimeRange } from '../../shared/frame';
import { useScene } from '../state/scene';
import { fractionOf } from '../state/viewport';
import styles from './Chart.module.css';

/** Marks nearer together than this share of the width are drawn as one. */
const LEAST_APART = 0.004;

/** The marks in a range: by default the scene's. */
export function MarkLines({ range, labelled }: { range?: TimeRange; labelled?: boolean }) {
  const marks = useScene((scene) => scene.marks);
  // Null without a mark in view, so that live frames pass by.
  const across = useScene((scene) => {
    const { from, to } = range ?? scene.range;
    return marks.some(({ time }) => time >= from && time <= to) ? (range ?? scene.range) : null;
  });
  if (!across) return null;
  const placed: { at: number; text: string }[] = [];
  for (const { time, text } of marks) {
    const [at, last] = [fractionOf(across, time), placed.at(-1)];
    if (at >= 0 && at <= 1 && !(last && at - last.at < LEAST_APART)) placed.push({ at, text });
  }
  return placed.map(({ at, text }, index) => {
    const [previous = 0, next = 1] = [placed[index - 1]?.at, placed[index + 1]?.at];
    // The last label turns back where that gives it more room, and shares it with its neighbour.
    const flipped = index === placed.length - 1 && 1 - at < Math.min(0.2, (at - previous) / 2);
    const [left, right] = flipped ? [(previous + at) / 2, at] : [at, next];
    return (
      <div
        key={index}
        className={styles.mark}
        data-testid="mark"
        data-flipped={flipped}
        style={{ left: `${left * 100}%`, right: `${(1 - right) * 100}%` }}
      >
        {labelled && <span>{text}</span>}
      </div>
    );
  });
}
