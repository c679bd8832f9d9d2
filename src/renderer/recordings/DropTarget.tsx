import { FileDown } from 'lucide-react';
import { lazy, Suspense, useEffect, useState } from 'react';
import { Notices } from '../notices/Notices';
import styles from './DropTarget.module.css';
import { useQuestions } from './questions';

const LogDialog = lazy(async () => ({ default: (await import('./deferred')).LogDialog }));

const carriesFiles = (event: DragEvent): boolean =>
  event.dataTransfer?.types.includes('Files') ?? false;

function useFilesOverWindow(): boolean {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', listener: (event: DragEvent) => void) =>
      window.addEventListener(type, (event) => carriesFiles(event) && listener(event), {
        signal: listening.signal,
      });
    on('dragover', (event) => {
      event.preventDefault();
      setOver(true);
    });
    // Only leaving the window has nowhere that it goes to.
    on('dragleave', ({ relatedTarget }) => setOver(relatedTarget !== null));
    on('drop', (event) => {
      event.preventDefault();
      setOver(false);
      // The list is emptied when the event ends.
      const files = [...(event.dataTransfer?.files ?? [])];
      void import('./deferred').then(({ openDropped }) => openDropped(files));
    });
    return () => listening.abort();
  }, []);
  // A drag whose source has gone ends without a word. The pointer moves only when there is none.
  useEffect(() => {
    if (!over) return;
    const end = () => setOver(false);
    window.addEventListener('pointermove', end);
    return () => window.removeEventListener('pointermove', end);
  }, [over]);
  return over;
}

/** Takes files dropped anywhere on the window, and shows how opening or exporting one goes. */
export function DropTarget() {
  const over = useFilesOverWindow();
  const log = useQuestions(({ logs }) => logs[0]);
  return (
    <>
      {over && (
        <aside className={styles.overlay} aria-label="Drop to open">
          <div className={styles.invitation}>
            <FileDown aria-hidden />
            <b>Drop to open</b>
            Recordings, nvidia-smi logs and exported CSV. The files stay where they are.
          </div>
        </aside>
      )}
      <Suspense>{log && <LogDialog key={log.id} log={log} />}</Suspense>
      <Notices />
    </>
  );
}
