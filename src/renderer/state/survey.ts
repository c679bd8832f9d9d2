import { endingOf, type Ending } from '../../core/alerts/endings';
import { unpackHistory } from '../../core/recording/packed';
import { Recording } from '../../core/recording/recording';
import type { MarkEvent, RecordedEvent } from '../../shared/events';
import { ALL_TIME, type TimeRange } from '../../shared/frame';
import type { Outline } from '../../shared/library';
import { UNKNOWN_MACHINE } from '../../shared/machine';
import type { Scene } from './scene';
import { lengthOf } from './viewport';

const MOST_ENDINGS = 5;
/** What was the job for less than this has nothing to diagnose, unless it failed. */
const LEAST_WATCHED_MS = 5000;
/** A chart has about half as many points. */
export const ROWS_ACROSS = 512;

/** All of a recording that is held in memory: the whole of its time, folded where that is long. */
export type Survey = Pick<Scene, 'recording' | 'machine' | 'health' | 'endings' | 'marks'>;

export function emptySurvey(): Survey {
  const recording = new Recording();
  return { recording, machine: UNKNOWN_MACHINE, health: {}, endings: [], marks: [] };
}

export function surveyOf({ history, machine, health }: Outline): Survey {
  const recording = new Recording(unpackHistory(history));
  const marks = withMarks([], history.events);
  return { recording, machine, health, endings: endingsOf(recording), marks };
}

export function endingsOf(recording: Recording): Ending[] {
  const endings: Ending[] = [];
  for (const event of recording.eventsIn(ALL_TIME).reverse()) {
    if (endings.length === MOST_ENDINGS) break;
    const ending = event.kind === 'end' && endingOf(recording, event);
    if (ending && (ending.failed || ending.watchedMs >= LEAST_WATCHED_MS)) endings.push(ending);
  }
  return endings;
}

export function isSameMark(a: MarkEvent, b: MarkEvent): boolean {
  return a.time === b.time && a.text === b.text;
}

/** The marks, and those among the events that are new. */
export function withMarks(marks: MarkEvent[], events: RecordedEvent[]): MarkEvent[] {
  const added = events
    .filter((event) => event.kind === 'mark')
    .filter((event) => !marks.some((mark) => isSameMark(mark, event)));
  return added.length === 0 ? marks : [...marks, ...added].sort((a, b) => a.time - b.time);
}

/** Whether a chart of this range would look the same with every sample. */
export function resolves(recording: Recording, range: TimeRange): boolean {
  const widestMs = (2 * lengthOf(range)) / ROWS_ACROSS;
  return recording.rowsIn(range).every((row) => !row.folded || row.end - row.start <= widestMs);
}
