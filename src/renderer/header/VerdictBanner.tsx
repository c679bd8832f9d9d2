import { Ellipsis } from 'lucide-react';
import { formatClock } from '../charts/time-ticks';
import { useScene } from '../state/scene';
import { Silence } from './Silence';
import { CAUSE_LOOKS, SEVERITY_WORDS, splitHeadline } from './verdict-look';
import styles from './VerdictBanner.module.css';
import { VerdictDetails } from './VerdictDetails';

const COLLECTING = {
  label: 'Collecting',
  Icon: Ellipsis,
  headline: 'Watching the machine. A verdict takes a few seconds.',
};

export function VerdictBanner() {
  const verdict = useScene((scene) => scene.verdict);
  const pausedAt = useScene(({ live, range }) => (live ? null : range.to));
  const { label, Icon } = verdict ? CAUSE_LOOKS[verdict.cause] : COLLECTING;
  const { headline } = verdict ?? COLLECTING;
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
          {pausedAt ? <span>as of {formatClock(pausedAt, 'second')}</span> : <Silence />}
        </div>
        <p className={styles.headline} title={headline}>
          <b>{finding}</b> <span>{remedy}</span>
        </p>
      </div>
      {verdict && verdict.evidence.length + verdict.advice.length > 0 && (
        <VerdictDetails verdict={verdict} />
      )}
    </section>
  );
}
