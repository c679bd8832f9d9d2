import { ArrowRight, X } from 'lucide-react';
import { formatClock, formatRange } from '../charts/time-ticks';
import { Button } from '../controls/Button';
import { standingOf } from '../diagnosis/judgements';
import { clearSelection } from '../state/live-scene';
import { openDiagnosis, useNavigation } from '../state/navigation';
import { useScene } from '../state/scene';
import { News } from './News';
import { Silence } from './Silence';
import { LOOKS, SEVERITY_WORDS, splitHeadline } from './verdict-look';
import styles from './VerdictBanner.module.css';

const COLLECTING = 'Watching the machine. A verdict takes a few seconds.';

/** The time that the verdict is about, unless that is now. */
function Period() {
  const selection = useScene((scene) => scene.selection);
  const pausedAt = useScene(({ live, range }) => (live ? null : range.to));
  if (!selection)
    return pausedAt ? <span>as of {formatClock(pausedAt, 'second')}</span> : <Silence />;
  return (
    <button
      type="button"
      className={styles.selection}
      title="Clear the selection (Esc)"
      onClick={clearSelection}
    >
      Selection {formatRange(selection)}
      <X aria-hidden />
    </button>
  );
}

export function VerdictBanner() {
  const verdict = useScene((scene) => scene.verdict);
  const { label, Icon } = LOOKS[useScene(standingOf)];
  const elsewhere = useNavigation((navigation) => navigation.view !== 'diagnosis');
  const headline = verdict?.headline ?? COLLECTING;
  const severity = verdict?.severity ?? 'none';
  const [finding, remedy] = splitHeadline(headline);
  return (
    <section
      className={styles.banner}
      aria-label="Verdict"
      data-testid="verdict"
      data-cause={verdict?.cause ?? 'collecting'}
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
