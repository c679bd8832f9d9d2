import { useRef, useState } from 'react';
import { format } from '../../shared/format';
import type { Listed } from '../../shared/library';
import { Button } from '../controls/Button';
import { Dialog } from '../controls/Dialog';
import { refusalOf } from '../refusal';
import { showLive, shownId } from '../state/source';
import { counted, nameOf } from './describe';
import forms from './forms.module.css';
import { refreshListing } from './listing';

function consequencesOf(saved: Listed[], outside: number): string {
  const size = format(
    saved.reduce((sum, { bytes }) => sum + bytes, 0),
    'bytes',
  );
  const files = saved.length === 1 ? saved[0]?.fileName : counted(saved.length, 'file');
  const deleted = `${files} (${size}) will be moved to the trash, or deleted for good if this system has none.`;
  const unlisted =
    outside === 1
      ? 'The file opened from elsewhere only leaves this list, and stays where it is.'
      : `The ${outside} files opened from elsewhere only leave this list, and stay where they are.`;
  return [saved.length > 0 && deleted, outside > 0 && unlisted].filter(Boolean).join(' ');
}

export function RemoveDialog({ doomed, onClose }: { doomed: Listed[]; onClose(): void }) {
  const [left, setLeft] = useState(doomed);
  const cancelled = useRef(false);
  const [working, setWorking] = useState(false);
  const [refusal, setRefusal] = useState<string | null>(null);
  const saved = left.filter(({ place }) => place === 'saved');
  const verb = saved.length > 0 ? 'Delete' : 'Remove';
  const what =
    left[0] && left.length === 1 ? `“${nameOf(left[0])}”` : counted(left.length, 'recording');

  async function remove() {
    if (working) return;
    setWorking(true);
    const refused: Listed[] = [];
    for (const listed of left) {
      if (cancelled.current) break;
      const outcome = await window.stallwatch.removeRecording(listed.id).catch(refusalOf);
      if (!outcome.ok) {
        refused.push(listed);
        setRefusal(outcome.reason);
      } else if (shownId() === listed.id) showLive();
    }
    await refreshListing();
    setWorking(false);
    if (refused.length > 0) setLeft(refused);
    else if (!cancelled.current) onClose();
  }

  return (
    <Dialog
      title={`${verb} ${what}?`}
      closeLabel={working ? 'Stop' : 'Cancel'}
      onClose={() => {
        cancelled.current = true;
        onClose();
      }}
      actions={
        <Button
          look={saved.length > 0 ? 'danger' : 'plain'}
          aria-disabled={working}
          onClick={() => void remove()}
        >
          {working ? 'Working…' : verb}
        </Button>
      }
    >
      <p className={forms.explanation}>{consequencesOf(saved, left.length - saved.length)}</p>
      {refusal && (
        <p className={forms.refusal} role="alert">
          {refusal}
        </p>
      )}
    </Dialog>
  );
}
