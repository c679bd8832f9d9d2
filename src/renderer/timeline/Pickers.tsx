import { ChevronDown, Clock } from 'lucide-react';
import type { Run } from '../../shared/contents';
import { Select } from '../controls/Select';
import { spanOf, useScene } from '../state/scene';
import { setSpan, showRange, showWhole } from '../state/steering';
import { contains, lengthOf, WEEK_MS } from '../state/viewport';
import styles from './Timeline.module.css';

const SPANS_MS = [...[1, 5, 15, 60, 360, 1440].map((minutes) => minutes * 60_000), WEEK_MS];
const EVERYTHING = Infinity;

export function SpanPicker() {
  const clock = useScene((scene) => scene.clock);
  const fileMs = useScene(({ source, extent }) => source && Math.round(lengthOf(extent)));
  const timed = useScene(({ source }) => source?.contents.times !== 'order');
  const spanMs = useScene(spanOf);
  const value = spanMs === fileMs ? EVERYTHING : spanMs;
  const all = fileMs === null ? 'All history' : 'Whole recording';
  const labelOf = (ms: number) => (ms === EVERYTHING ? all : clock.length(ms));
  const spans = new Set([...SPANS_MS.filter((ms) => ms < (fileMs ?? Infinity)), value, EVERYTHING]);
  return (
    <Select
      label="Time range"
      testId="span-picker"
      options={[...spans].sort((a, b) => a - b).map((ms) => ({ value: ms, label: labelOf(ms) }))}
      value={value}
      onChange={(ms) => (ms === EVERYTHING ? showWhole() : setSpan(ms))}
    >
      <Clock className={styles.soft} />
      <span className={styles.span}>
        {value === EVERYTHING && timed && <span className={styles.all}>All </span>}
        {clock.length(spanMs)}
      </span>
      <ChevronDown className={styles.soft} />
    </Select>
  );
}

const NO_RUNS: Run[] = [];
const NO_RUN = -1;

function endingOf({ exit }: Run): string | null {
  return exit?.signal ?? (exit?.code ? `exit code ${exit.code}` : null);
}

export function RunPicker() {
  const clock = useScene((scene) => scene.clock);
  const runs = useScene(({ source }) => source?.contents.runs ?? NO_RUNS);
  const shown = useScene(({ range }) =>
    runs.findIndex(({ span }) => span && contains({ from: span.from - 1, to: span.to + 1 }, range)),
  );
  const lastJudged = useScene(
    ({ subject, range }) => subject !== range && subject?.from === runs.at(-1)?.span?.from,
  );
  if (runs.length < 2) return null;
  const options = runs.flatMap((run, index) => {
    if (!run.span) return [];
    const facts = [clock.moment(run.span.from), clock.length(lengthOf(run.span)), endingOf(run)];
    return { value: index, label: [`Run ${index + 1}`, ...facts].filter(Boolean).join(' · ') };
  });
  function show(index: number) {
    const span = runs[index]?.span;
    if (span) showRange(span);
    else showWhole();
  }
  return (
    <Select
      label="Run"
      testId="run-picker"
      options={[{ value: NO_RUN, label: 'All runs' }, ...options]}
      value={shown}
      onChange={show}
    >
      {shown === NO_RUN
        ? `${runs.length} runs${lastJudged ? ', last judged' : ''}`
        : `Run ${shown + 1} of ${runs.length}`}
      <ChevronDown className={styles.soft} />
    </Select>
  );
}
