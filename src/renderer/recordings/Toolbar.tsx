import {
  Columns3,
  FolderOpen,
  FolderSearch,
  GitCompareArrows,
  ListX,
  Pencil,
  Trash2,
  type LucideIcon,
} from 'lucide-react';
import { format } from '../../shared/format';
import type { Listed } from '../../shared/library';
import { Button } from '../controls/Button';
import { FilterField } from '../controls/FilterField';
import type { Actions } from './actions';
import { counted } from './describe';
import forms from './forms.module.css';
import styles from './Library.module.css';
import { openPicked } from './opening';
import { focusTable, useTable } from './table-state';

function Tool(props: { label: string; keys?: string; Icon: LucideIcon; run: (() => void) | null }) {
  const { label, keys, Icon, run } = props;
  return (
    <Button
      look="quiet"
      aria-label={label}
      title={keys ? `${label} (${keys})` : label}
      disabled={!run}
      onClick={() => run?.()}
    >
      <Icon aria-hidden />
      <span className={styles.roomy}>{label}</span>
    </Button>
  );
}

function hintOf(count: number, selected: number): string {
  if (selected > 1) return `${format(selected, 'count')} selected`;
  if (count < 2) return '';
  return selected === 1 ? 'Tick another to compare' : counted(count, 'recording');
}

export function Toolbar(props: { count: number; selection: Listed[]; actions: Actions }) {
  const { count, selection, actions } = props;
  const unlists = actions.remove && !selection.some(({ place }) => place === 'saved');
  const filter = useTable((table) => table.filter);
  return (
    <div className={styles.toolbar}>
      <FilterField
        id="recording-filter"
        label="Filter recordings"
        placeholder="Name, command, file or host"
        value={filter}
        onChange={(typed) => useTable.setState({ filter: typed })}
        onLeave={focusTable}
      />
      <p className={styles.count}>{hintOf(count, selection.length)}</p>
      <div className={styles.tools}>
        {actions.adjust && <Tool label="Read as…" Icon={Columns3} run={actions.adjust} />}
        <Tool label="Rename" keys="F2" Icon={Pencil} run={actions.name} />
        <Tool label="Show in folder" Icon={FolderSearch} run={actions.reveal} />
        <Tool
          label={unlists ? 'Remove' : 'Delete'}
          keys="Delete"
          Icon={unlists ? ListX : Trash2}
          run={actions.remove}
        />
      </div>
      <span className={forms.primary}>
        <Button
          title="Compare two or more recordings (C)"
          disabled={!actions.compare}
          onClick={() => actions.compare?.()}
        >
          <GitCompareArrows aria-hidden />
          Compare
        </Button>
      </span>
      <Button onClick={() => void openPicked()}>
        <FolderOpen aria-hidden />
        Open…
      </Button>
    </div>
  );
}
