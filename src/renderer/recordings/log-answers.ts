import type { ColumnsQuestion, Listed, RecordingId } from '../../shared/library';
import { contentsOf } from './describe';

export interface Answer {
  /** With the user's names as its guess. Unset where only the interval was asked for. */
  question: ColumnsQuestion | undefined;
  seconds: string;
}

/** A log that has been read asks no more, so these are kept for the user to correct. */
export const answers = new Map<RecordingId, Answer>();

export function isAdjustable(listed: Listed): boolean {
  return answers.has(listed.id) || contentsOf(listed)?.times === 'order';
}
