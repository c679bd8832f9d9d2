import { create } from 'zustand';
import type { MarkEvent } from '../../shared/events';
import { useCrosshair } from './crosshair';
import { useFeed } from './feed';
import { centreOn } from './steering';
import { isSameMark, withMarks } from './survey';
import { restage, timeline } from './timeline';
import { clamp, lengthOf, timeAt } from './viewport';

const MOST_AROUND_MARK_MS = 3_600_000;

/** The time for which the user is writing a mark. */
export const useMarking = create<{ time: number | null }>(() => ({ time: null }));

function editor() {
  return (timeline.getState().source ?? useFeed.getState().reader)?.marks;
}

/** At the crosshair; without one now, or where a selection starts, or in the middle of the past. */
export function beginMark(): void {
  const { range, extent, subject, selection } = timeline.getState();
  const { fraction } = useCrosshair.getState();
  const usual = selection?.from ?? timeAt(range, subject ? 0.5 : 1);
  const time = fraction === null ? usual : timeAt(range, fraction);
  if (editor()) useMarking.setState({ time: Math.round(clamp(time, extent.from, extent.to)) });
}

/** Goes to a mark, near enough to see what happened around it. */
export function showMark({ time }: MarkEvent): void {
  centreOn(time, Math.min(lengthOf(timeline.getState().range), MOST_AROUND_MARK_MS));
}

/** Shows the change once it is saved. */
async function edit(action: 'add' | 'remove', mark: MarkEvent): Promise<void> {
  const edited = timeline.getState().source;
  await editor()?.[action](mark.time, mark.text);
  const changed = (marks: MarkEvent[]) =>
    action === 'add' ? withMarks(marks, [mark]) : marks.filter((one) => !isSameMark(one, mark));
  if (!edited) useFeed.setState(({ marks }) => ({ marks: changed(marks) }));
  const { source, survey } = timeline.getState();
  const same = survey && source?.id === edited?.id;
  restage(same ? { survey: { ...survey, marks: changed(survey.marks) } } : {});
}

export const addMark = (time: number, text: string) => edit('add', { kind: 'mark', time, text });

export const removeMark = (mark: MarkEvent) => edit('remove', mark);
