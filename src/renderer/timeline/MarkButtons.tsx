import { Bookmark, BookmarkPlus, Trash2 } from 'lucide-react';
import { useState, type FormEvent } from 'react';
import type { MarkEvent } from '../../shared/events';
import { MAX_LABEL_LENGTH } from '../../shared/library';
import { Button } from '../controls/Button';
import { Dialog } from '../controls/Dialog';
import { reasonOf } from '../refusal';
import { addMark, beginMark, removeMark, showMark, useMarking } from '../state/marks';
import { useScene } from '../state/scene';
import { useReader } from '../state/source';
import styles from './Marks.module.css';

function Refusal({ reason }: { reason: string | null }) {
  if (!reason) return null;
  return (
    <p className={styles.refusal} role="alert">
      {reason}
    </p>
  );
}

const FORM_ID = 'new-mark';
const stopMarking = () => useMarking.setState({ time: null });

function NewMark({ time }: { time: number }) {
  const clock = useScene((scene) => scene.clock);
  const [text, setText] = useState('');
  const [saving, setSaving] = useState(false);
  const [refusal, setRefusal] = useState<string | null>(null);
  function save(event: FormEvent) {
    event.preventDefault();
    if (saving) return;
    setSaving(true);
    addMark(time, text.trim() || 'Mark').then(stopMarking, (error: unknown) => {
      setRefusal(reasonOf(error));
      setSaving(false);
    });
  }
  return (
    <Dialog
      title={`Add a mark at ${clock.moment(time)}`}
      closeLabel="Cancel"
      onClose={stopMarking}
      actions={
        <Button type="submit" form={FORM_ID} data-inviting>
          Add mark
        </Button>
      }
    >
      <form id={FORM_ID} onSubmit={save}>
        <input
          className={styles.field}
          aria-label="What happened"
          placeholder="What happened, such as “Raised the batch size”"
          maxLength={MAX_LABEL_LENGTH}
          value={text}
          onChange={({ target }) => setText(target.value)}
        />
      </form>
      <Refusal reason={refusal} />
    </Dialog>
  );
}

function MarkList({ editable, onClose }: { editable: boolean; onClose(): void }) {
  const clock = useScene((scene) => scene.clock);
  const marks = useScene((scene) => scene.marks);
  const [refusal, setRefusal] = useState<string | null>(null);
  const remove = (mark: MarkEvent) =>
    removeMark(mark).then(
      () => setRefusal(null),
      (error: unknown) => setRefusal(reasonOf(error)),
    );
  return (
    <Dialog title="Marks" closeLabel="Close" onClose={onClose}>
      {marks.length === 0 && <p className={styles.quiet}>No marks are left.</p>}
      <ul className={styles.list}>
        {marks.map((mark) => (
          <li key={`${mark.time}:${mark.text}`}>
            <button
              type="button"
              className={styles.jump}
              onClick={() => {
                showMark(mark);
                onClose();
              }}
            >
              <span>{mark.text}</span>
              <time className={styles.quiet}>{clock.moment(mark.time)}</time>
            </button>
            {editable && (
              <Button
                look="quiet"
                aria-label={`Remove ${mark.text}`}
                title="Remove"
                onClick={() => void remove(mark)}
              >
                <Trash2 aria-hidden />
              </Button>
            )}
          </li>
        ))}
      </ul>
      <Refusal reason={refusal} />
    </Dialog>
  );
}

export function MarkButtons() {
  const editable = useReader()?.marks !== undefined;
  const count = useScene((scene) => scene.marks.length);
  const time = useMarking((marking) => marking.time);
  const [listing, setListing] = useState(false);
  return (
    <>
      {count > 0 && (
        <Button
          aria-label={`Marks: ${count}`}
          title="Go to a mark"
          onClick={() => setListing(true)}
        >
          <Bookmark aria-hidden />
          {count}
        </Button>
      )}
      {editable && (
        <Button aria-label="Add a mark" title="Add a mark (M)" onClick={beginMark}>
          <BookmarkPlus aria-hidden />
          Mark
        </Button>
      )}
      {time !== null && <NewMark time={time} />}
      {listing && <MarkList editable={editable} onClose={() => setListing(false)} />}
    </>
  );
}
