import { Info } from 'lucide-react';
import { useScene } from '../state/scene';
import styles from './PerformanceView.module.css';

/** What was assumed in reading the file on show, and what it cannot tell. */
export function Notes() {
  const notes = useScene(({ source }) => source?.contents.notes);
  if (!notes?.length) return null;
  return (
    <section className={styles.notes} aria-label="About this file">
      <Info aria-hidden />
      <ul>
        {notes.map((note, index) => (
          <li key={index}>{note}</li>
        ))}
      </ul>
    </section>
  );
}
