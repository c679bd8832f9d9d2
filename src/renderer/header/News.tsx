import { ArrowRight, Flag, OctagonX, TriangleAlert } from 'lucide-react';
import { useStore } from 'zustand';
import { isThreat, warningOf } from '../../core/alerts/threats';
import { Button } from '../controls/Button';
import { goLive, liveScene, select } from '../state/live-scene';
import { openDiagnosis } from '../state/navigation';
import { useScene } from '../state/scene';
import styles from './VerdictBanner.module.css';

const RECENT_END_MS = 30 * 60_000;

function Label({ text }: { text: string }) {
  return (
    <>
      <span className={styles.news} title={text}>
        {text}
      </span>
      <ArrowRight aria-hidden />
    </>
  );
}

function LastEnding() {
  const ending = useScene(({ endings: [last], live, hasJob, range }) =>
    last && live && (!hasJob || (last.failed && range.to - last.time < RECENT_END_MS))
      ? last
      : null,
  );
  if (!ending) return null;
  const { job, outcome, failed, range } = ending;
  return (
    <Button
      data-severity={failed ? 'serious' : 'none'}
      onClick={() => {
        select(range);
        openDiagnosis();
      }}
    >
      {failed ? <OctagonX aria-hidden /> : <Flag aria-hidden />}
      <Label text={`${job.name} ${outcome}`} />
    </Button>
  );
}

/** What the verdict does not say: a present threat, also while paused, or a job's end. */
export function News() {
  const threat = useStore(liveScene, (scene) => scene.latest.findings.find(isThreat));
  if (!threat) return <LastEnding />;
  return (
    <Button
      data-severity={threat.severity}
      onClick={() => {
        goLive();
        openDiagnosis();
      }}
    >
      <TriangleAlert aria-hidden />
      <Label text={warningOf(threat)} />
    </Button>
  );
}
