import type { Listed } from '../../shared/library';
import { beginComparison } from '../compare/sides';
import { contentsOf } from './describe';
import { isAdjustable } from './log-answers';
import { openOne } from './opening';
import { askAbout } from './questions';
import { useTable } from './table-state';

/** What can be done with the selection, by button or key. Null where it cannot. */
export type Actions = Record<
  'open' | 'name' | 'adjust' | 'reveal' | 'remove' | 'compare',
  (() => void) | null
>;

export function actionsOn(
  selection: Listed[],
  confirmRemoval: (doomed: Listed[]) => void,
): Actions {
  const only = selection.length === 1 ? selection[0] : undefined;
  const removable = selection.filter(({ place }) => place !== 'sample');
  const comparable = selection.length > 1 && selection.every((listed) => contentsOf(listed));
  const name = ({ id }: Listed) => useTable.setState({ naming: id, cursor: id });
  return {
    open: only ? () => openOne(only) : null,
    name: only?.editable ? () => name(only) : null,
    adjust: only && isAdjustable(only) ? () => askAbout(only) : null,
    reveal:
      only && only.place !== 'sample'
        ? () => void window.stallwatch.revealRecording(only.id)
        : null,
    remove: removable.length > 0 ? () => confirmRemoval(removable) : null,
    compare: comparable ? () => beginComparison(selection) : null,
  };
}
