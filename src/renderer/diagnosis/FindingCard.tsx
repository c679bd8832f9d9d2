import { ChartLine, Dot, Lightbulb } from 'lucide-react';
import { formatTimeLeft } from '../../core/alerts/threats';
import { asFactor } from '../../core/diagnosis/wording';
import { format, formatDuration } from '../../shared/format';
import type { Finding } from '../../shared/report';
import { LOOKS, SEVERITY_WORDS } from '../header/verdict-look';
import { showEvidence } from '../state/steering';
import { useScene } from '../state/scene';
import common from '../styles/common.module.css';
import styles from './FindingCard.module.css';
import { Fix } from './Fix';
import { exhibitOf, standingOf, type Standing } from './judgements';

/** What a verdict that names no loss means. */
const MEANINGS: Partial<Record<Standing, string>> = {
  'gpu-bound': 'No bottleneck was found: the GPU sets the pace, as it should.',
  'cpu-bound': 'No bottleneck was found: the cores that the job may use do useful work.',
  'starting-up': 'The verdict follows once the job has settled into its steps.',
  'no-job': 'Start a training job, or pick one in the Job menu, to see what it waits for.',
  idle: 'The job is doing no work, so there is nothing to judge.',
  unknown: 'The evidence does not single out a cause. That is not the same as a healthy job.',
};

function figuresOf(
  { etaSeconds, lostShare, speedup, recurrence }: Finding,
  live: boolean,
): [string, string][] {
  const figures: [string, string | null][] = [
    [
      live ? 'Time left' : 'Time left then',
      etaSeconds === null ? null : formatTimeLeft(etaSeconds),
    ],
    ['Time lost', lostShare ? format(lostShare * 100, 'percent') : null],
    ['Speed-up if fixed', speedup && asFactor(speedup)],
    ['Every', recurrence && formatDuration(recurrence.periodSeconds * 1000)],
    ['Each lasts', recurrence && formatDuration(recurrence.gapSeconds * 1000)],
    [
      `${recurrence?.count} gaps cost`,
      recurrence && formatDuration(recurrence.count * recurrence.gapSeconds * 1000),
    ],
  ];
  return figures.flatMap(([label, value]) => (value ? [[label, value]] : []));
}

function EvidenceList({ finding: { cause, evidence, range } }: { finding: Finding }) {
  const charted = useScene((scene) => exhibitOf(scene)?.evidence);
  return (
    <ul>
      {evidence.map((item, index) => (
        <li key={index}>
          {item.metrics.length === 0 ? (
            <p className={styles.item}>
              <Dot aria-hidden />
              {item.text}
            </p>
          ) : (
            <button
              type="button"
              className={styles.item}
              title="Show on the charts"
              aria-current={item === charted}
              onClick={() => showEvidence({ cause, index, metrics: item.metrics }, range)}
            >
              <ChartLine aria-hidden />
              {item.text}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}

export function FindingCard({ finding }: { finding: Finding }) {
  const { cause, severity, confidence, headline, lostShare, evidence, advice } = finding;
  const standing = useScene((scene) => (scene.verdict?.cause === cause ? standingOf(scene) : null));
  const live = useScene((scene) => scene.live);
  const { label, Icon } = LOOKS[standing ?? cause];
  // The verdict's own sentence stands in the header, just above.
  const sentence = standing ? (live || standing !== 'no-job') && MEANINGS[standing] : headline;
  const figures = severity === 'ok' ? [] : figuresOf(finding, live);
  const rating = [SEVERITY_WORDS[severity], `${confidence} confidence`].join(' · ');
  return (
    <article className={styles.card} aria-label={label} data-cause={cause} data-severity={severity}>
      <div className={styles.heading}>
        <Icon aria-hidden />
        <h2>{label}</h2>
        {standing && severity !== 'none' && <span className={common.badge}>Verdict</span>}
        {severity !== 'none' && <span className={styles.rating}>{rating}</span>}
      </div>
      {sentence && <p className={styles.sentence}>{sentence}</p>}
      {figures.length > 0 && (
        <dl className={styles.figures}>
          {figures.map(([name, value], index) => (
            <div key={index}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ))}
        </dl>
      )}
      {figures.length > 0 && lostShare !== null && (
        <div className={styles.lost} aria-hidden>
          <i style={{ width: `${lostShare * 100}%` }} />
        </div>
      )}
      {evidence.length > 0 && (
        <div>
          <h3 className={styles.caption}>Evidence</h3>
          <EvidenceList finding={finding} />
        </div>
      )}
      {advice.length > 0 && (
        <div>
          <h3 className={styles.caption}>What to try</h3>
          <ul>
            {advice.map(({ text, fix }, index) => (
              <li key={index}>
                <p className={styles.item}>
                  <Lightbulb aria-hidden />
                  {text}
                </p>
                {fix && <Fix code={fix} />}
              </li>
            ))}
          </ul>
        </div>
      )}
    </article>
  );
}
