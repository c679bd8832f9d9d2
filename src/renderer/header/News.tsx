import { ArrowRight, Flag, OctagonX, TriangleAlert } from 'lucide-react';
import { isThreat, warningOf } from '../../core/alerts/threats';
import { Button } from '../controls/Button';
import { useFeed } from '../state/feed';
import { openDiagnosis } from '../state/navigation';
import { useScene } from '../state/scene';
import { showLive } from '../state/source';
import { select } from '../state/steering';
import styles from './VerdictBanner.module.css';

/** How long a failure stays news beside a new job, and any end while there is none. */
const NEWS_MS = { besideJob: 30 * 60_000, alone: 72 * 3_600_000 };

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
    last &&
    live &&
    (!hasJob || last.failed) &&
    range.to - last.time < (hasJob ? NEWS_MS.besideJob : NEWS_MS.alone)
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
  const threat = useFeed((feed) => feed.latest.findings.find(isThreat));
  const recorded = useScene((scene) => scene.source !== null);
  if (recorded) return null;
  if (!threat) return <LastEnding />;
  return (
    <Button
      data-severity={threat.severity}
      onClick={() => {
        showLive();
        openDiagnosis();
      }}
    >
      <TriangleAlert aria-hidden />
      <Label text={warningOf(threat)} />
    </Button>
  );
}
