import { ArrowRight, X, ZoomIn } from 'lucide-react';
import { Button } from '../controls/Button';
import { EpisodePointer } from '../diagnosis/Episodes';
import { standingOf, type Standing } from '../diagnosis/judgements';
import { openDiagnosis, useNavigation } from '../state/navigation';
import { isJudging, spanOf, useScene } from '../state/scene';
import { clearSelection, zoomToSelection } from '../state/steering';
import { LAST_MINUTE } from '../state/timeline';
import { News } from './News';
import { Silence } from './Silence';
import { LOOKS, SEVERITY_WORDS, splitHeadline } from './verdict-look';
import styles from './VerdictBanner.module.css';

const WITHOUT_VERDICT: Partial<Record<Standing, string>> = {
  collecting: 'Watching the machine. A verdict takes a few seconds.',
  judging: 'Reading what happened in this time.',
  unrecorded: 'Nothing was recorded in this time.',
  unread: 'This time could not be read, so it has not been judged.',
};

/** The time that the verdict is about, unless that is now. */
function Period() {
  const selected = useScene(({ selection, judged }) => selection !== null && selection === judged);
  const period = useScene((scene) => {
    const { live, judged, verdict, range, clock } = scene;
    if (live) return null;
    if (!verdict) return '';
    if (isJudging(scene)) return `Still about ${judged ? clock.range(judged) : 'the present'}…`;
    return judged ? clock.range(judged) : `as of ${clock.moment(range.to)}`;
  });
  const looksBack = useScene((scene) => spanOf(scene) > LAST_MINUTE.spanMs);
  if (period === null)
    return (
      <>
        {looksBack && <span>right now</span>}
        <Silence />
      </>
    );
  if (!selected) return <span>{period}</span>;
  return (
    <span className={styles.selection}>
      Selection {period}
      <button
        type="button"
        aria-label="Zoom to the selection"
        title="Zoom to the selection (Z)"
        onClick={zoomToSelection}
      >
        <ZoomIn aria-hidden />
      </button>
      <button
        type="button"
        aria-label="Clear the selection"
        title="Clear the selection (Esc)"
        onClick={clearSelection}
      >
        <X aria-hidden />
      </button>
    </span>
  );
}

export function VerdictBanner() {
  const verdict = useScene((scene) => scene.verdict);
  const standing = useScene(standingOf);
  const judging = useScene(isJudging);
  const { label, Icon } = LOOKS[standing];
  const elsewhere = useNavigation((navigation) => navigation.view !== 'diagnosis');
  const headline = WITHOUT_VERDICT[standing] ?? verdict?.headline ?? '';
  const severity = verdict?.severity ?? 'none';
  const [finding, remedy] = splitHeadline(headline);
  return (
    <section
      className={styles.banner}
      aria-label="Verdict"
      data-testid="verdict"
      aria-busy={judging}
      data-cause={verdict?.cause ?? standing}
      data-severity={severity}
    >
      <div className={styles.icon}>
        <Icon aria-hidden />
      </div>
      <div className={styles.words}>
        <div className={styles.eyebrow}>
          {/* Announced alone: the headline's figures change too often to be read out. */}
          <strong aria-live="polite">
            {[label, SEVERITY_WORDS[severity]].filter(Boolean).join(' · ')}
          </strong>
          {verdict && severity !== 'none' && <span>{verdict.confidence} confidence</span>}
          <Period />
        </div>
        <p className={styles.headline} title={headline}>
          <b>{finding}</b> <span>{remedy}</span>
        </p>
      </div>
      <div className={styles.actions}>
        <News />
        <EpisodePointer />
        {elsewhere && verdict && verdict.evidence.length + verdict.advice.length > 0 && (
          <Button onClick={openDiagnosis}>
            {verdict.advice.length > 0 ? 'Evidence and advice' : 'Evidence'}
            <ArrowRight aria-hidden />
          </Button>
        )}
      </div>
    </section>
  );
}
