import styles from './Chart.module.css';
import type { Series } from './series';

export function Swatch({ tone, mark, shade }: Pick<Series, 'tone' | 'mark' | 'shade'>) {
  return (
    <span className={styles.swatch} data-resource={tone} data-mark={mark} data-shade={shade} />
  );
}
