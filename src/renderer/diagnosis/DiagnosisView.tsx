import { subjectOf } from '../../core/diagnosis/subject';
import { formatDuration } from '../../shared/format';
import { formatRange } from '../charts/time-ticks';
import { Button } from '../controls/Button';
import { clearSelection } from '../state/live-scene';
import { useScene, useSceneStore } from '../state/scene';
import styles from './DiagnosisView.module.css';
import { EndedJobs } from './EndedJobs';
import { EvidenceCharts } from './EvidenceCharts';
import { FindingCard } from './FindingCard';
import { judgementsOf } from './judgements';
import { TimeSpent } from './TimeSpent';

function SelectionNotice() {
  const selection = useScene((scene) => scene.selection);
  const store = useSceneStore();
  if (!selection) return null;
  const { job } = subjectOf(store.getState().recording, selection);
  return (
    <div className={styles.selection}>
      <p>
        This is about <b>{job?.name ?? 'the machine'}</b> in the selected{' '}
        <b>{formatDuration(selection.to - selection.from)}</b>, {formatRange(selection)}.
      </p>
      <Button onClick={clearSelection}>
        Clear <kbd>Esc</kbd>
      </Button>
    </div>
  );
}

function Findings() {
  const verdict = useScene((scene) => scene.verdict);
  const findings = useScene((scene) => scene.findings);
  return (
    <>
      {!verdict && (
        <div className={styles.panel}>
          <h2 className={styles.heading}>Collecting</h2>
          <p className={styles.quiet}>
            Findings appear here, the costliest first, each with its evidence and what to try.
          </p>
        </div>
      )}
      {judgementsOf({ verdict, findings }).map((finding, index, all) => {
        const earlier = all.slice(0, index).filter(({ cause }) => cause === finding.cause);
        return <FindingCard key={`${finding.cause}:${earlier.length}`} finding={finding} />;
      })}
    </>
  );
}

export function DiagnosisView() {
  const selection = useScene((scene) => scene.selection);
  return (
    <div className={styles.view}>
      {/* Keyed, so that another selection is read from the top. */}
      <section key={selection?.to} className={styles.column} aria-label="Findings" tabIndex={0}>
        <SelectionNotice />
        <Findings />
        <EndedJobs />
      </section>
      <div className={styles.column}>
        <TimeSpent />
        <EvidenceCharts />
      </div>
    </div>
  );
}
