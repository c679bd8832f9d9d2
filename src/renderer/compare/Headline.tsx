import { CircleHelp, Equal, TrendingDown, TrendingUp } from 'lucide-react';
import { nameBasis } from '../../core/compare/wording';
import type { Comparison } from '../../shared/comparison';
import banner from '../header/VerdictBanner.module.css';
import styles from './Comparison.module.css';
import { certaintyOf } from './summary';

const LOOKS = {
  faster: { label: 'Faster', severity: 'ok', Icon: TrendingUp },
  slower: { label: 'Slower', severity: 'serious', Icon: TrendingDown },
  'within-noise': { label: 'Within the noise', severity: 'none', Icon: Equal },
  unknown: { label: 'Cannot tell', severity: 'none', Icon: CircleHelp },
};

export function Headline({ comparison }: { comparison: Comparison }) {
  const { outcome, basis, headline } = comparison;
  const { label, severity, Icon } = LOOKS[outcome];
  return (
    <section className={styles.headline} aria-label="Result" data-severity={severity}>
      <div className={banner.icon}>
        <Icon aria-hidden />
      </div>
      <div className={banner.words}>
        <div className={banner.eyebrow}>
          <strong>{label}</strong>
          {basis && <span>by {nameBasis(basis)}</span>}
        </div>
        <h2>{headline}</h2>
        <p>{certaintyOf(comparison)}</p>
      </div>
    </section>
  );
}
