import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from '../resources';
import styles from './Overview.module.css';

interface Props {
  label: string;
  Icon: LucideIcon;
  tone: Tone;
  note?: ReactNode;
}

export function LaneTitle({ label, Icon, tone, note }: Props) {
  return (
    <div className={styles.title} data-resource={tone}>
      <Icon aria-hidden />
      <h2>{label}</h2>
      {note && <span className={styles.note}>{note}</span>}
    </div>
  );
}
