import { CircleAlert, Info } from 'lucide-react';
import { useCallback, useEffect, type KeyboardEvent } from 'react';
import type { Comparison } from '../../shared/comparison';
import type { Listed } from '../../shared/library';
import diagnosis from '../diagnosis/DiagnosisView.module.css';
import { useNavigation } from '../state/navigation';
import { Causes } from './Causes';
import styles from './Comparison.module.css';
import { Headline } from './Headline';
import { Measures } from './Measures';
import { Overlays } from './Overlays';
import { Runs } from './Runs';
import { useSides, type Chosen } from './sides';
import { leaveComparison, SidesBar } from './SidesBar';
import { useAnswer } from './use-answer';

const idsOf = (recordings: Listed[]) => recordings.map(({ id }) => id);

function Result({ comparison, sides }: { comparison: Comparison; sides: Chosen }) {
  useEffect(() => {
    useSides.setState({ comparison });
    return () => useSides.setState({ comparison: null });
  }, [comparison]);
  return (
    <div
      className={`${diagnosis.column} ${styles.page}`}
      role="region"
      aria-label="Comparison"
      tabIndex={0}
    >
      <Headline comparison={comparison} />
      {comparison.notes.length > 0 && (
        <ul className={styles.notes} aria-label="Notes">
          {comparison.notes.map((note) => (
            <li key={note}>
              <Info aria-hidden />
              {note}
            </li>
          ))}
        </ul>
      )}
      <div className={styles.columns}>
        <div className={styles.figures}>
          <Measures comparison={comparison} />
          <Causes comparison={comparison} />
        </div>
        <Overlays comparison={comparison} sides={sides} />
      </div>
      <Runs comparison={comparison} sides={sides} />
    </div>
  );
}

function leaveOnEscape(event: KeyboardEvent): void {
  if (event.key !== 'Escape') return;
  event.preventDefault();
  leaveComparison();
}

export function ComparisonView({ sides }: { sides: Chosen }) {
  const ask = useCallback(
    () =>
      window.stallwatch.compareRecordings({
        before: idsOf(sides.before),
        after: idsOf(sides.after),
      }),
    [sides],
  );
  const answer = useAnswer(ask);
  useEffect(() => {
    useNavigation.setState({ comparing: true });
    return () => useNavigation.setState({ comparing: false });
  }, []);
  return (
    <div className={styles.view} onKeyDown={leaveOnEscape}>
      <SidesBar sides={sides} />
      {!answer ? (
        <p className={styles.waiting}>Comparing the runs…</p>
      ) : answer.ok ? (
        <Result comparison={answer.value} sides={sides} />
      ) : (
        <p className={styles.waiting} role="alert">
          <CircleAlert aria-hidden />
          <b>These could not be compared</b>
          <span data-private>{answer.reason}</span>
        </p>
      )}
    </div>
  );
}
