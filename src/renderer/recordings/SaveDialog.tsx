import { useId, useState, type FormEvent } from 'react';
import { formatDuration } from '../../shared/format';
import type { TimeRange } from '../../shared/frame';
import { MAX_LABEL_LENGTH, type Excerpted } from '../../shared/library';
import { Button } from '../controls/Button';
import { Dialog } from '../controls/Dialog';
import { attempt, notify } from '../notices/notify';
import { useNavigation } from '../state/navigation';
import { nameOf } from './describe';
import forms from './forms.module.css';
import { refreshListing } from './listing';
import { reveal } from './table-state';

/** As a `datetime-local` field holds it. */
function localText(time: number): string {
  return new Date(time - new Date(time).getTimezoneOffset() * 60_000).toISOString().slice(0, 19);
}

async function save(what: Excerpted & { title: string }): Promise<void> {
  const saved = await attempt(
    { working: 'Saving the recording…', failed: 'The recording was not saved' },
    window.stallwatch.saveRecording(what),
  );
  if (!saved.ok) return;
  reveal([saved.value.id]);
  const listed = useNavigation.getState().view === 'recordings';
  const showList = () => useNavigation.setState({ view: 'recordings' });
  notify({
    state: 'done',
    title: `Saved “${nameOf(saved.value)}”`,
    detail: 'It is kept until you delete it.',
    action: listed ? undefined : { label: 'Show in Recordings', run: showList },
  });
  if (listed) await refreshListing();
}

interface Props extends Excerpted {
  /** Lets the user change the range, to any part of this. */
  within?: TimeRange;
  onClose(): void;
}

export function SaveDialog({ id, range: offered, within, onClose }: Props) {
  const formId = useId();
  const [title, setTitle] = useState('');
  const [typed, setTyped] = useState<Partial<Record<keyof TimeRange, string>>>({});
  const timeOf = (end: keyof TimeRange) => new Date(typed[end] ?? offered[end]).getTime();
  const range = {
    from: Math.max(timeOf('from'), within?.from ?? -Infinity),
    to: Math.min(timeOf('to'), within?.to ?? Infinity),
  };
  const valid = range.to > range.from;

  function submit(event: FormEvent) {
    event.preventDefault();
    void save({ id, range, title: title.trim() });
    onClose();
  }

  return (
    <Dialog
      title="Save as recording"
      closeLabel="Cancel"
      onClose={onClose}
      actions={
        <span className={forms.primary}>
          <Button type="submit" form={formId} disabled={!valid}>
            Save
          </Button>
        </span>
      }
    >
      <form id={formId} className={forms.form} onSubmit={submit}>
        <label className={forms.field}>
          Name
          <input
            className={forms.input}
            placeholder="Before the fix"
            maxLength={MAX_LABEL_LENGTH}
            value={title}
            onChange={({ target }) => setTitle(target.value)}
          />
        </label>
        {within && (
          <div className={forms.pair}>
            {(['from', 'to'] as const).map((end) => (
              <label key={end} className={forms.field}>
                {end === 'from' ? 'From' : 'To'}
                <input
                  className={forms.input}
                  type="datetime-local"
                  step={1}
                  defaultValue={localText(offered[end])}
                  onChange={({ target }) => setTyped({ ...typed, [end]: target.value })}
                />
              </label>
            ))}
          </div>
        )}
        <p className={valid ? forms.explanation : forms.refusal} aria-live="polite">
          {valid
            ? `Copies ${formatDuration(range.to - range.from)} into a recording of its own, which is never pruned.`
            : 'Choose a start before the end, within the time that the history covers.'}
        </p>
      </form>
    </Dialog>
  );
}
