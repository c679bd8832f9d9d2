import { ArrowLeft, ArrowLeftRight } from 'lucide-react';
import { flushSync } from 'react-dom';
import type { Listed } from '../../shared/library';
import { Button } from '../controls/Button';
import controls from '../controls/controls.module.css';
import { commandOf, formatWhen, nameOf, startOf } from '../recordings/describe';
import { useListing } from '../recordings/listing';
import { openOne } from '../recordings/opening';
import { focusTable } from '../recordings/table-state';
import styles from './Comparison.module.css';
import { SideKey } from './SideKey';
import { arrangeSides, compareSides, type Chosen, type SideId } from './sides';

export function leaveComparison(): void {
  flushSync(() => compareSides(null));
  focusTable();
}

function Side({ side, sides }: { side: SideId; sides: Chosen }) {
  const now = useListing((listing) => listing.time);
  const [first, ...others] = sides[side] as [Listed, ...Listed[]];
  const [name, command] = [nameOf(first), commandOf(first)];
  const start = startOf(first);
  return (
    <button
      type="button"
      className={`${controls.button} ${styles.side}`}
      title={others.length > 0 ? 'Change the sides' : `Open ${first.fileName}`}
      onClick={() => (others.length > 0 ? arrangeSides(sides) : openOne(first))}
    >
      <SideKey side={side} />
      <b>{name}</b>
      <code data-private>{command?.startsWith(name) ? command.slice(name.length) : command}</code>
      <small>
        {others.length > 0 ? `and ${others.length} more` : start !== null && formatWhen(start, now)}
      </small>
    </button>
  );
}

export function SidesBar({ sides }: { sides: Chosen }) {
  return (
    <div className={styles.bar}>
      <Button autoFocus title="Back to the list (Esc)" onClick={leaveComparison}>
        <ArrowLeft aria-hidden />
        All recordings
      </Button>
      <Side side="before" sides={sides} />
      <Button
        look="quiet"
        aria-label="Swap before and after"
        title="Swap before and after"
        onClick={() => compareSides({ before: sides.after, after: sides.before })}
      >
        <ArrowLeftRight aria-hidden />
      </Button>
      <Side side="after" sides={sides} />
    </div>
  );
}
