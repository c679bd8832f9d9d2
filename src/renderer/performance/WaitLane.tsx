import { Hourglass } from 'lucide-react';
import { useCallback, useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { format, formatDuration } from '../../shared/format';
import { describeMetric, type MetricId } from '../../shared/metrics';
import { Ribbon } from '../charts/Ribbon';
import { Swatch } from '../charts/Swatch';
import { rankWaits, waitPercents, WAITS } from '../charts/waits';
import { captionOf, periodOf, useScene } from '../state/scene';
import { LaneTitle } from './LaneTitle';
import { SampleOffer } from './SampleOffer';
import styles from './WaitLane.module.css';

const RECENT_MS = 10_000;

function Absence() {
  const text = useScene(({ hasJob, health, subject }) => {
    if (hasJob) return health.job?.reason ?? 'No wait states have been measured for this job.';
    if (subject) return 'No job was recorded in this time.';
    return 'No job. Start one, or pick one above, to see its share in colour.';
  });
  return <p className={styles.absence}>{text}</p>;
}

/** The latest shares, then whatever else the ribbon shows. */
function Legend({ painted }: { painted: MetricId[] }) {
  const percents = useScene(
    useShallow((scene) => {
      const { to } = scene.range;
      return waitPercents(
        scene.closeUp ?? scene.recording,
        periodOf(scene) ?? { from: to - RECENT_MS, to },
      );
    }),
  );
  const hasGaps = useScene(({ findings }) => findings.some(({ recurrence }) => recurrence));
  const recent = rankWaits(percents);
  const earlier = WAITS.filter(
    ({ id }) => painted.includes(id) && !recent.some((wait) => wait.id === id),
  ).map((wait) => ({ ...wait, percent: null }));
  if (recent.length + earlier.length === 0) return <Absence />;
  return (
    <ul className={styles.legend}>
      {[...recent, ...earlier].map((wait) => (
        <li key={wait.id} title={describeMetric(wait.id).help}>
          <Swatch {...wait} />
          {wait.label} {wait.percent !== null && <b>{format(wait.percent, 'percent')}</b>}
        </li>
      ))}
      {hasGaps && (
        <li title="Shaded on the charts below">
          <i className={styles.gap} />
          Recurring gap
        </li>
      )}
    </ul>
  );
}

export function WaitLane() {
  const caption = useScene((scene) => captionOf(scene) ?? `Last ${formatDuration(RECENT_MS)}`);
  const jobless = useScene(({ live, hasJob }) => live && !hasJob);
  const [painted, setPainted] = useState<MetricId[]>([]);
  const onPaint = useCallback(
    (shown: MetricId[]) =>
      setPainted((before) => (before.join() === shown.join() ? before : shown)),
    [],
  );
  return (
    <section className={styles.lane} aria-label="Where the job’s time goes">
      <LaneTitle label="Job’s time" Icon={Hourglass} tone="rest" />
      <Ribbon onPaint={onPaint} />
      {jobless && painted.length === 0 && (
        <div className={styles.offer}>
          <SampleOffer />
        </div>
      )}
      <p className={styles.period}>{caption}</p>
      <Legend painted={painted} />
    </section>
  );
}
