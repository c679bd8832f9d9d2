import { FileClock } from 'lucide-react';
import { formatDay } from '../charts/clock';
import { useScene } from '../state/scene';
import type { SceneSource } from '../state/source';
import { lengthOf } from '../state/viewport';
import common from '../styles/common.module.css';
import styles from './Header.module.css';

/** Says which file is on show, and when it was recorded. */
export function SourceTitle({ source: { name, sample, contents } }: { source: SceneSource }) {
  const clock = useScene((scene) => scene.clock);
  const { span, times } = contents;
  const facts = span
    ? [times === 'clock' && formatDay(span.from, true), clock.length(lengthOf(span))]
    : [];
  return (
    <div className={styles.source} data-testid="source">
      <FileClock aria-hidden />
      <p>
        <b title={name}>{name}</b>
        <small>{facts.filter(Boolean).join(' · ')}</small>
      </p>
      {sample && <span className={common.badge}>Sample</span>}
    </div>
  );
}
