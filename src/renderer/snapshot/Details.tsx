import type { ReactNode } from 'react';
import type { Snapshot } from '../../core/snapshot/decode';
import { hardwareOf } from '../../core/telling/hardware';
import { peakMeters } from '../../core/telling/meters';
import { describePace, notMeasured } from '../../core/telling/sentences';
import { formatDuration } from '../../shared/format';
import { clockOf } from '../charts/clock';
import styles from './Details.module.css';

/** The timeline lists them all. */
const MOST_MARKS = 12;

function Card({ title, rows }: { title: string; rows: [label: string, value: ReactNode][] }) {
  if (rows.length === 0) return null;
  return (
    <section className={styles.card} aria-label={title}>
      <h3>{title}</h3>
      <dl>
        {rows.map(([label, value], index) => (
          <div key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

const lines = (texts: string[]): ReactNode =>
  texts.length > 0 && texts.map((text) => <p key={text}>{text}</p>);

function jobRows({ report, contents: { runs, span, notes } }: Snapshot): [string, ReactNode][] {
  const within = runs.filter(
    (run) => run.span && run.span.from < span.to && run.span.to > span.from,
  );
  const judged = report.source?.run;
  const command = within.at(-1)?.command?.join(' ');
  const wallTimes = within.map(({ wallSeconds, exit }) => {
    const length = wallSeconds === null ? 'unknown' : formatDuration(wallSeconds * 1000);
    return exit?.code || exit?.signal ? `${length} (failed)` : length;
  });
  const rows = {
    Command: command && <code>{command}</code>,
    Runs:
      within.length > 1 &&
      `${within.length}${judged ? `, with the verdict on run ${judged.number}` : ''}`,
    'Wall times': wallTimes.length > 1 && wallTimes.join(', '),
    Pace: lines(describePace(report)),
    Missing: lines(notMeasured(report).filter((text) => !notes.includes(text))),
  };
  return Object.entries(rows).filter(([, value]) => value);
}

function markRows({ report: { marks = [] }, contents }: Snapshot): [string, ReactNode][] {
  const rows = marks
    .slice(0, MOST_MARKS)
    .map(({ time, text }): [string, ReactNode] => [clockOf(contents).moment(time), text]);
  const more = marks.length - MOST_MARKS;
  return more > 0 ? [...rows, ['Later', `${more} more, listed above the charts`]] : rows;
}

export function Details({ snapshot }: { snapshot: Snapshot }) {
  const { report, machine } = snapshot;
  const peaks = peakMeters(report).map(({ label, share, figure }): [string, ReactNode] => [
    label,
    <div key={label} className={styles.peak}>
      {figure}
      {share !== null && (
        <span aria-hidden>
          <i style={{ width: `${Math.min(1, share) * 100}%` }} />
        </span>
      )}
    </div>,
  ]);
  return (
    <div className={styles.cards}>
      <Card title={report.job ? 'Job' : 'Recording'} rows={jobRows(snapshot)} />
      <Card title="Hardware" rows={hardwareOf(machine, report)} />
      <Card title="Peaks" rows={peaks} />
      <Card title="Marks" rows={markRows(snapshot)} />
    </div>
  );
}
