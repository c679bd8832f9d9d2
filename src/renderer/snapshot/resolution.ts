import type { Snapshot } from '../../core/snapshot/decode';
import { clockOf } from '../charts/clock';

/** Samples are a few milliseconds uneven. */
const tidied = (ms: number): number =>
  ms < 950 ? Number(ms.toPrecision(2)) : Math.round(ms / 1000) * 1000;

export function describeResolution({ resolution, contents }: Snapshot): string {
  const { rowMs, folded, minorRowMs, endingMs, bridged } = resolution;
  const length = (ms: number) => clockOf(contents).length(tidied(ms));
  const spacing = contents.times === 'order' ? '' : `, ${length(rowMs)} apart`;
  const reduced = folded || minorRowMs !== null;
  const sentences = [
    folded
      ? `Each point is the mean, lowest and highest of ${length(rowMs)}.`
      : `The charts hold every sample${spacing}.`,
    minorRowMs !== null &&
      `Single cores and minor device figures have a point for each ${length(minorRowMs)}.`,
    reduced &&
      endingMs > 0 &&
      `The last ${length(endingMs)} ${folded ? 'has every sample' : 'is exact'}.`,
    bridged && 'The shortest gaps and jobs were too many to show apart.',
    reduced &&
      'The verdict on the whole comes from the full recording, and that on a part from these points.',
  ];
  return sentences.filter(Boolean).join(' ');
}
