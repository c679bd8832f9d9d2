import { useShallow } from 'zustand/react/shallow';
import { format, formatDuration } from '../../shared/format';
import type { TimeRange } from '../../shared/frame';
import { describeMetric } from '../../shared/metrics';
import type { Phase } from '../../shared/report';
import { Ribbon } from '../charts/Ribbon';
import { Swatch } from '../charts/Swatch';
import { rankWaits, waitPercents, WAITS } from '../charts/waits';
import { useScene, type Scene } from '../state/scene';
import styles from './DiagnosisView.module.css';

const PHASE_NAMES: Record<Phase['kind'], string> = { 'start-up': 'Start-up', steady: 'Steady' };

const judgedRange = ({ verdict, judged, range }: Scene): TimeRange =>
  verdict?.range ?? judged ?? range;

const roundedDuration = (ms: number): string =>
  formatDuration(Math.max(1, Math.round(ms / 1000)) * 1000);

function Phases() {
  const phases = useScene((scene) => scene.phases);
  const now = useScene((scene) => scene.range.to);
  if (phases.length === 0) return null;
  return (
    <div className={styles.phases}>
      <h3>Phases</h3>
      <ol>
        {phases.map(({ kind, from, to }, index) => {
          // A phase that is still going on has no length of its own.
          const lengthMs = (to > from ? to : now) - from;
          return (
            <li key={index} data-kind={kind} style={{ flexGrow: Math.max(1, lengthMs) }}>
              <b>{PHASE_NAMES[kind]}</b> {roundedDuration(lengthMs)}
              {kind === 'start-up' && ', not judged'}
            </li>
          );
        })}
      </ol>
    </div>
  );
}

function percentsOf(scene: Scene): (number | null)[] {
  const { timeShares, recording } = scene;
  if (!timeShares) return waitPercents(recording, judgedRange(scene));
  return WAITS.map(({ id }) => Math.round((timeShares[id] ?? 0) * 100));
}

export function TimeSpent() {
  const waits = rankWaits(useScene(useShallow(percentsOf)));
  const period = useScene((scene) => {
    const { from, to } = judgedRange(scene);
    const length = roundedDuration(to - Math.max(from, scene.recording.span?.from ?? from));
    return `Shares of ${scene.live ? 'the last ' : ''}${length}`;
  });
  return (
    <section className={styles.panel} aria-label="Where the time went">
      <div className={styles.titled}>
        <h2 className={styles.heading}>Where the time went</h2>
        {waits.length > 0 && <span className={styles.quiet}>{period}</span>}
      </div>
      <div className={styles.ribbon}>
        <Ribbon />
      </div>
      {waits.length === 0 ? (
        <p className={styles.quiet}>No job’s waits were measured in this time.</p>
      ) : (
        <ul className={styles.waits}>
          {waits.map((wait) => (
            <li key={wait.id} title={describeMetric(wait.id).help}>
              <Swatch {...wait} />
              {wait.label} <b>{format(wait.percent, 'percent')}</b>
            </li>
          ))}
        </ul>
      )}
      <Phases />
    </section>
  );
}
