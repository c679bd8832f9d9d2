import { Hourglass } from 'lucide-react';
import { useShallow } from 'zustand/react/shallow';
import { format, formatDuration } from '../../shared/format';
import { describeMetric } from '../../shared/metrics';
import { useScene } from '../state/scene';
import { LaneTitle } from './LaneTitle';
import { SHARES_WINDOW_MS, TIME_LOOKS, TIME_METRICS, timeShares } from './time-shares';
import styles from './TimeShares.module.css';

function Absence() {
  const text = useScene(({ hasJob, health }) =>
    hasJob
      ? (health.job?.reason ?? 'No wait states have been measured for this job.')
      : 'No job. Start one, or pick one above, to see its share in colour.',
  );
  return <p className={styles.absence}>{text}</p>;
}

function Shares() {
  const hasJob = useScene((scene) => scene.hasJob);
  const percents = useScene(useShallow(timeShares));
  const shares = TIME_METRICS.map((id, index) => {
    const { tone, striped } = TIME_LOOKS[id];
    const look = { 'data-resource': tone, 'data-striped': striped };
    return { id, look, percent: percents[index] ?? 0, ...describeMetric(id) };
  }).filter(({ percent }) => percent > 0);
  if (!hasJob || shares.length === 0) return <Absence />;
  return (
    <div className={styles.shares}>
      <div className={styles.bar}>
        {shares.map(({ id, look, percent }) => (
          <i key={id} {...look} style={{ flexGrow: percent }} />
        ))}
      </div>
      <ul className={styles.legend}>
        {shares
          .toSorted((a, b) => b.percent - a.percent)
          .map(({ id, look, percent, label, help }) => (
            <li key={id} title={help}>
              <i {...look} />
              {label} <b>{format(percent, 'percent')}</b>
            </li>
          ))}
      </ul>
    </div>
  );
}

export function TimeShares() {
  return (
    <section className={styles.line} aria-label="Where the job’s time goes">
      <LaneTitle
        label="Job’s time"
        Icon={Hourglass}
        tone="rest"
        note={`last ${formatDuration(SHARES_WINDOW_MS)}`}
      />
      <Shares />
    </section>
  );
}
