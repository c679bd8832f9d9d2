import { useState } from 'react';
import { Button } from '../controls/Button';
import { Dialog } from '../controls/Dialog';
import { Segmented } from '../controls/Segmented';
import {
  commandOf,
  contentsOf,
  counted,
  formatWhen,
  nameOf,
  startOf,
} from '../recordings/describe';
import forms from '../recordings/forms.module.css';
import { useListing } from '../recordings/listing';
import {
  arrangeSides,
  compareSides,
  oldestFirst,
  SIDE_IDS,
  SIDE_LABELS,
  type Chosen,
  type SideId,
} from './sides';
import styles from './SidesDialog.module.css';

const OPTIONS = SIDE_IDS.map((value) => ({ value, label: SIDE_LABELS[value] }));

export function SidesDialog({ draft }: { draft: Chosen }) {
  const now = useListing((listing) => listing.time);
  const [recordings] = useState(() => oldestFirst([...draft.before, ...draft.after]));
  const [places, setPlaces] = useState(() =>
    recordings.map((listed): SideId => (draft.before.includes(listed) ? 'before' : 'after')),
  );
  const on = (side: SideId) => recordings.filter((_, index) => places[index] === side);
  const sides = { before: on('before'), after: on('after') };
  const complete = sides.before.length > 0 && sides.after.length > 0;
  return (
    <Dialog
      title="Which came before the change?"
      closeLabel="Cancel"
      onClose={() => arrangeSides(null)}
      actions={
        <span className={forms.primary}>
          <Button disabled={!complete} onClick={() => compareSides(sides)}>
            Compare
          </Button>
        </span>
      }
    >
      <ul className={styles.list}>
        {recordings.map((listed, index) => {
          const start = startOf(listed);
          const runs = counted(contentsOf(listed)?.runs.length || 1, 'run');
          return (
            <li key={listed.id}>
              <p>
                <b>{nameOf(listed)}</b>
                <small>{start === null ? runs : `${formatWhen(start, now)} · ${runs}`}</small>
                <code title={commandOf(listed) ?? undefined}>{commandOf(listed)}</code>
              </p>
              <Segmented
                label={`Side of ${nameOf(listed)}`}
                kind="radio"
                options={OPTIONS}
                value={places[index] ?? 'after'}
                onChange={(side) => setPlaces(places.with(index, side))}
              />
            </li>
          );
        })}
      </ul>
      <p className={complete ? forms.explanation : forms.refusal} aria-live="polite">
        {complete
          ? `${counted(sides.before.length, 'recording')} before, and ${sides.after.length} after.`
          : 'Each side needs at least one recording.'}
      </p>
    </Dialog>
  );
}
