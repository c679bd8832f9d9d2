import { Share } from 'lucide-react';
import { lazy, Suspense, useId, useRef, useState } from 'react';
import type { Excerpted } from '../../shared/library';
import { Button } from '../controls/Button';
import styles from './ExportMenu.module.css';

const Choices = lazy(async () => ({ default: (await import('../recordings/deferred')).Choices }));
const SaveDialog = lazy(async () => ({
  default: (await import('../recordings/deferred')).SaveDialog,
}));

export function ExportMenu() {
  const id = useId();
  const menu = useRef<HTMLDialogElement>(null);
  const [open, setOpen] = useState(false);
  const [saving, setSaving] = useState<Excerpted | null>(null);
  return (
    <>
      <Button
        aria-label="Export"
        aria-haspopup="dialog"
        title="Export or save what is on show"
        popoverTarget={id}
      >
        <Share aria-hidden />
        <span className={styles.roomy}>Export</span>
      </Button>
      <dialog
        ref={menu}
        id={id}
        className={styles.menu}
        popover="auto"
        aria-label="Export"
        onBeforeToggle={({ newState }) => setOpen(newState === 'open')}
      >
        <Suspense>
          {open && <Choices onChosen={() => menu.current?.hidePopover()} onSave={setSaving} />}
        </Suspense>
      </dialog>
      <Suspense>{saving && <SaveDialog {...saving} onClose={() => setSaving(null)} />}</Suspense>
    </>
  );
}
