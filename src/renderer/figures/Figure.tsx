import { useShallow } from 'zustand/react/shallow';
import type { MetricId } from '../../shared/metrics';
import { useScene } from '../state/scene';
import { useShows } from '../state/wanted';
import styles from './Figure.module.css';
import { readMetric } from './reading';

interface Props {
  id: MetricId;
  withLimit?: boolean;
}

/** A metric's current value. It renders again only when its text changes. */
export function Figure({ id, withLimit = false }: Props) {
  useShows([id]);
  const { number, suffix, known, reason } = useScene(
    useShallow((scene) => readMetric(scene, id, withLimit)),
  );
  return (
    <span className={styles.figure} data-metric={id} data-known={known} title={reason ?? undefined}>
      {number}
      <span>{suffix}</span>
    </span>
  );
}
