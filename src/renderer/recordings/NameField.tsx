import { useRef, type KeyboardEvent } from 'react';
import { MAX_LABEL_LENGTH, type Listed } from '../../shared/library';
import { attempt } from '../notices/notify';
import { contentsOf, nameOf } from './describe';
import { refreshListing } from './listing';
import styles from './RecordingTable.module.css';
import { focusTable, useTable } from './table-state';

/** Saves when it loses the focus, unless by Escape. */
export function NameField({ listed }: { listed: Listed }) {
  const title = contentsOf(listed)?.title ?? '';
  const cancelled = useRef(false);

  async function finish(typed: string) {
    useTable.setState({ naming: null });
    if (cancelled.current || typed === title) return;
    await attempt(
      { working: 'Saving the name…', failed: 'The name was not saved' },
      window.stallwatch.nameRecording({ id: listed.id, title: typed }),
    );
    await refreshListing();
  }

  function onKeyDown({ key, nativeEvent }: KeyboardEvent) {
    if (nativeEvent.isComposing || (key !== 'Enter' && key !== 'Escape')) return;
    cancelled.current = key === 'Escape';
    focusTable();
  }

  return (
    <input
      className={styles.nameField}
      aria-label="Name"
      autoFocus
      defaultValue={title}
      placeholder={title ? undefined : nameOf(listed)}
      maxLength={MAX_LABEL_LENGTH}
      spellCheck={false}
      onFocus={({ target }) => target.select()}
      onBlur={({ target }) => void finish(target.value.trim())}
      onKeyDown={onKeyDown}
      onDoubleClick={(event) => event.stopPropagation()}
    />
  );
}
