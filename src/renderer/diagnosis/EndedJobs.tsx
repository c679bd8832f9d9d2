import { Flag, OctagonX } from 'lucide-react';
import { formatDuration } from '../../shared/format';
import { Button } from '../controls/Button';
import { select } from '../state/steering';
import { useScene } from '../state/scene';
import styles from './DiagnosisView.module.css';

export function EndedJobs() {
  const endings = useScene((scene) => scene.endings);
  const clock = useScene((scene) => scene.clock);
  if (endings.length === 0) return null;
  return (
    <section className={styles.panel} aria-label="Ended jobs">
      <h2 className={styles.heading}>Ended jobs</h2>
      <ul className={styles.endings}>
        {endings.map(({ job, time, range, watchedMs, outcome, failed }) => (
          <li key={`${job.pid}:${time}`} data-severity={failed ? 'serious' : 'none'}>
            {failed ? <OctagonX aria-hidden /> : <Flag aria-hidden />}
            <p>
              <b>{job.name}</b> {outcome}
              <span className={styles.quiet}>
                {clock.moment(time)} · watched for {formatDuration(watchedMs)}
              </span>
            </p>
            <Button onClick={() => select(range)}>Diagnose this run</Button>
          </li>
        ))}
      </ul>
    </section>
  );
}
