import { Camera, CircleAlert, CircleCheck, X } from 'lucide-react';
import { useEffect, useState } from 'react';
import { buildReport } from '../../core/report';
import type { Requests } from '../../shared/api';
import { afterPaint } from '../after-paint';
import { Button } from '../controls/Button';
import { refusalOf } from '../refusal';
import { useSceneStore } from '../state/scene';
import styles from './Header.module.css';

type Exported = Awaited<ReturnType<Requests['exportSnapshot']>>;

const CONFIRMATION_MS = 12_000;
/** While the page has this, whatever is marked `data-private` is hidden. */
const EXPORTING = 'data-exporting';

function Confirmation({ outcome, onDismiss }: { outcome: Exported; onDismiss(): void }) {
  return (
    <div className={styles.toast} data-failed={!outcome.ok}>
      {outcome.ok ? <CircleCheck aria-hidden /> : <CircleAlert aria-hidden />}
      <p>
        {outcome.ok ? 'Snapshot saved' : 'The snapshot was not saved'}
        <small>{outcome.ok ? outcome.value.folder : outcome.reason}</small>
      </p>
      {outcome.ok && (
        <Button onClick={() => void window.stallwatch.revealSnapshot()}>Show in folder</Button>
      )}
      <Button look="quiet" aria-label="Dismiss" onClick={onDismiss}>
        <X aria-hidden />
      </Button>
    </div>
  );
}

export function ExportButton() {
  const store = useSceneStore();
  const [outcome, setOutcome] = useState<Exported | null>(null);

  useEffect(() => {
    if (!outcome?.ok) return;
    const timer = setTimeout(() => setOutcome(null), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function exportSnapshot() {
    const page = document.documentElement;
    if (page.hasAttribute(EXPORTING)) return;
    page.toggleAttribute(EXPORTING, true);
    // The picture is of the window, so whatever floats over it must be off the screen first.
    setOutcome(null);
    await afterPaint();
    await afterPaint();
    const { recording, range, selection, machine, health, verdict, findings } = store.getState();
    const report = buildReport(recording, selection ?? range, {
      machine,
      health,
      verdict,
      findings,
    });
    setOutcome(await window.stallwatch.exportSnapshot(report).catch(refusalOf));
    page.removeAttribute(EXPORTING);
  }

  return (
    <>
      <Button
        aria-label="Export snapshot"
        title="Save a picture of the window and the report as JSON"
        onClick={() => void exportSnapshot()}
      >
        <Camera aria-hidden />
        <span className={styles.roomy}>Export</span>
      </Button>
      <div className={styles.announcer} role="status" data-testid="export-status">
        {outcome && <Confirmation outcome={outcome} onDismiss={() => setOutcome(null)} />}
      </div>
    </>
  );
}
