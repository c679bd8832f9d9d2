import type { Comparison, Side } from '../../shared/comparison';
import { format } from '../../shared/format';
import chart from '../charts/Chart.module.css';
import { Swatch } from '../charts/Swatch';
import { rankWaits, WAITS } from '../charts/waits';
import { LOOKS } from '../header/verdict-look';
import styles from './Causes.module.css';
import panels from './Comparison.module.css';
import { SideKey } from './SideKey';
import { SIDE_IDS } from './sides';
import { percentsOf } from './summary';

function Shares({ timeShares }: Side) {
  const percents = percentsOf(timeShares);
  const ranked = rankWaits(percents);
  if (ranked.length === 0) return <p className={panels.quiet}>No job’s waits were measured.</p>;
  return (
    <>
      <div className={styles.bar} aria-hidden>
        {WAITS.map(({ id, tone, shade }, index) => (
          <span
            key={id}
            className={chart.fill}
            data-resource={tone}
            data-shade={shade}
            style={{ flexGrow: percents[index] }}
          />
        ))}
      </div>
      <ul className={styles.legend}>
        {ranked.map((wait) => (
          <li key={wait.id}>
            <Swatch {...wait} />
            {wait.label} <b>{format(wait.percent, 'percent')}</b>
          </li>
        ))}
      </ul>
    </>
  );
}

function Verdict({ verdict }: Side) {
  if (!verdict) return <p className={panels.quiet}>No run on this side has a verdict.</p>;
  const { label, Icon } = LOOKS[verdict.cause];
  return (
    <p className={styles.verdict} data-severity={verdict.severity}>
      <b>
        <Icon aria-hidden />
        {label}
      </b>
      {verdict.headline}
    </p>
  );
}

export function Causes({ comparison }: { comparison: Comparison }) {
  return (
    <section className={panels.panel} aria-label="Where the time went">
      <h2 className={panels.heading}>Where the time went</h2>
      {SIDE_IDS.map((side) => (
        <div key={side} className={styles.side}>
          <SideKey side={side} />
          <div>
            <Verdict {...comparison[side]} />
            <Shares {...comparison[side]} />
          </div>
        </div>
      ))}
    </section>
  );
}
