import styles from './Chart.module.css';
import type { Series } from './series';

export function Swatch({ tone, mark }: Pick<Series, 'tone' | 'mark'>) {
  return <span className={styles.swatch} data-resource={tone} data-mark={mark} />;
}
