import styles from './Comparison.module.css';
import { SIDE_LABELS, type SideId } from './sides';

/** Before is hollow and grey, and after is solid, wherever they are drawn. */
export function SideKey({ side }: { side: SideId }) {
  return (
    <span className={styles.key} data-side={side}>
      {SIDE_LABELS[side]}
    </span>
  );
}
