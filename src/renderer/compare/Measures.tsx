import {
  formatChange,
  formatChangeInterval,
  formatEstimate,
  formatInterval,
  judgeChange,
  MEASURE_LOOKS,
} from '../../core/compare/wording';
import { type ComparedRun, type Comparison, type Measure } from '../../shared/comparison';
import common from '../styles/common.module.css';
import panels from './Comparison.module.css';
import styles from './Measures.module.css';
import { SideKey } from './SideKey';
import { SIDE_IDS, type SideId } from './sides';
import { measuresIn } from './summary';

const SEVERITIES = { better: 'ok', worse: 'serious', 'within-noise': 'none', unknown: 'none' };

interface Props {
  comparison: Comparison;
  measure: Measure;
}

function dotsOf({ comparison, measure }: Props, side: SideId): [ComparedRun, number][] {
  return comparison[side].runs.flatMap((run) => {
    const value = run.figures[measure];
    return run.excluded === null && value !== null ? [[run, value]] : [];
  });
}

/** From zero, so that a difference looks as large as it is. Wide intervals run off the end. */
function ceilingOf(props: Props): number {
  const values = SIDE_IDS.flatMap((side) => dotsOf(props, side).map(([, value]) => value));
  return Math.max(...values) * 1.08 || 1;
}

function Strip({ side, ...props }: Props & { side: SideId }) {
  const { comparison, measure } = props;
  const estimate = comparison.measures[measure][side];
  const ceiling = ceilingOf(props);
  const at = (value: number) => Math.min(100, Math.max(0, (100 * value) / ceiling));
  const dots = dotsOf(props, side);
  const { low = 0, high = 0 } = estimate?.interval ?? {};
  return (
    <div className={styles.strip} data-side={side} aria-hidden>
      {estimate && <span className={styles.mean} style={{ width: `${at(estimate.mean)}%` }} />}
      {estimate?.interval && (
        <span
          className={styles.interval}
          style={{ left: `${at(low)}%`, right: `${100 - at(high)}%` }}
        />
      )}
      {dots.map(([{ file, run }, value], index) => (
        <span
          key={index}
          className={styles.dot}
          data-testid="dot"
          title={`${file}, run ${run}: ${MEASURE_LOOKS[measure].format(value)}`}
          // Fanned out, since the runs of a steady job would hide each other.
          style={{ left: `${at(value)}%`, top: `${(100 * (index + 0.5)) / dots.length}%` }}
        />
      ))}
    </div>
  );
}

function MeasureBlock({ comparison, measure }: Props) {
  const { ratio, ...estimates } = comparison.measures[measure];
  const judgement = judgeChange(measure, ratio);
  const { label } = MEASURE_LOOKS[measure];
  return (
    <li className={styles.measure} aria-label={label}>
      <div className={styles.title}>
        <h3>{label}</h3>
        {comparison.basis === measure && <span className={common.badge}>decides</span>}
        <p data-severity={SEVERITIES[judgement]}>
          <small>
            {judgement === 'within-noise'
              ? 'within the noise'
              : formatChangeInterval(measure, ratio)}
          </small>
          <b title={formatChangeInterval(measure, ratio)}>{formatChange(measure, ratio)}</b>
        </p>
      </div>
      {SIDE_IDS.map((side) => (
        <div key={side} className={styles.line}>
          <SideKey side={side} />
          <Strip comparison={comparison} measure={measure} side={side} />
          <b>{formatEstimate(measure, estimates[side])}</b>
          <small>
            {estimates[side] ? formatInterval(measure, estimates[side]) : 'not measured'}
          </small>
        </div>
      ))}
    </li>
  );
}

export function Measures({ comparison }: { comparison: Comparison }) {
  const measures = measuresIn(comparison);
  if (measures.length === 0) return null;
  return (
    <section className={panels.panel} aria-label="Measures">
      <div className={panels.titled}>
        <h2 className={panels.heading}>Measures</h2>
        <span className={panels.quiet}>Mean ± deviation, and 95% interval. A dot is a run.</span>
      </div>
      <ul>
        {measures.map((measure) => (
          <MeasureBlock key={measure} comparison={comparison} measure={measure} />
        ))}
      </ul>
    </section>
  );
}
